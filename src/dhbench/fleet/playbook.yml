# dhbench.fleet.driver runs this, and reads each host's state from the names of these tasks.
- name: Run dhbench
  hosts: all
  strategy: free
  gather_facts: false
  vars:
    inbox: "{{ fleet_scratch }}/inbox/{{ fleet_hosts[inventory_hostname].folder }}"
    host_environment: >-
      {{ dhbench_environment | default({}) | combine({
        'FLEET_BASE': dhbench_dir | default(''),
        'FLEET_FOLDER': fleet_hosts[inventory_hostname].folder,
        'FLEET_MACHINE': dhbench_machine | default(fleet_hosts[inventory_hostname].machine),
        'FLEET_INSTALL': 'yes' if fleet_install else '',
        'FLEET_JOB': fleet_job}) }}
  environment: "{{ host_environment }}"
  tasks:
    - name: connecting
      ansible.builtin.script:
        cmd: host.sh {{ 'find_run' if fleet_collect else 'probe' }}
        executable: sh
      register: probed

    - when: not fleet_collect
      block:
        - name: shipping
          vars: &probed_python
            ansible_python_interpreter: "{{ probed.stdout_lines[-2] }}"
          ansible.builtin.copy:
            src: "{{ fleet_scratch }}/sources.tar.gz"
            dest: "{{ probed.stdout_lines[-1] }}/{{ fleet_job }}.sources"
            mode: "0600"

        - name: bootstrapping
          ansible.builtin.script: {cmd: host.sh start, executable: sh}
          register: started
          failed_when: started.rc not in [0, 3]

        - when: started.rc == 3
          block:
            - name: gathering wheels
              delegate_to: localhost
              connection: local
              become: false
              vars:
                ansible_connection: local
                ansible_python_interpreter: "{{ ansible_playbook_python }}"
                host_environment: {}
              ansible.builtin.command:
                argv:
                  - "{{ ansible_playbook_python }}"
                  - -m
                  - dhbench.fleet.wheels
                  - "{{ started.stdout_lines[-1] }}"
              register: wheels

            - name: shipping wheels
              vars: *probed_python
              ansible.builtin.copy:
                src: "{{ wheels.stdout_lines[-1] }}"
                dest: "{{ probed.stdout_lines[-1] }}/{{ fleet_job }}.wheels"
                mode: "0600"

            - name: bootstrapping from wheels
              ansible.builtin.script: {cmd: host.sh start, executable: sh}

    - name: waiting
      ansible.builtin.script: {cmd: host.sh wait, executable: sh}
      register: ended

    - name: fetching
      vars: *probed_python
      ansible.builtin.fetch:
        src: "{{ item[5:] }}"
        dest: "{{ inbox }}/{{ item | basename }}"
        flat: true
      loop: "{{ ended.stdout_lines | select('match', 'file ') }}"

    - name: finishing
      ansible.builtin.script: {cmd: host.sh collected, executable: sh}
