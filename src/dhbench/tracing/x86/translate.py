"""Copying the program's blocks, so that the copies log what the taint needs as they run.

A copy holds the block's own instructions, on the program's own registers, stack and data. Only
jumps, and operands relative to the instruction pointer, are rewritten. A register that the block
does not use points into the log.
"""

import ctypes
import functools
import struct
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from iced_x86 import Code as Opcode
from iced_x86 import Decoder, FlowControl, Instruction, Mnemonic, OpKind, Register, RegisterExt

from dhbench.tracing.architecture import NotModelledError, Slot
from dhbench.tracing.report import Obstacle
from dhbench.tracing.steps import RESULT, SINKS, Code, Sink, Step, pack
from dhbench.tracing.tracer import region as layout
from dhbench.tracing.tracer.copies import Copies, Exit, Orders
from dhbench.tracing.tracer.region import Control, Region
from dhbench.tracing.tracer.replay import Block, Replay
from dhbench.tracing.x86.assembler import Assembler, encoded
from dhbench.tracing.x86.effect import WRITES, slot_of
from dhbench.tracing.x86.operands import flags_of_result, log_freed_block, log_operand, result_of
from dhbench.tracing.x86.registers import RCX, RDI, RDX, RSI, RSP
from dhbench.tracing.x86.rules import effect_of

# So that a block logs far less than the 64 KiB by which the log may overrun.
LONGEST_BLOCK = 200
SYSCALL = b"\x0f\x05"
_RCX, _RSP, _RDI, _R11 = 1, 4, 7, 11
# An instruction that names ah, bh, ch or dh can be given no register above these.
_LOW_REGISTERS = (7, 6, 5, 3, 2, 1, 0)
_CURSOR, _TARGET, _EXIT = Control.cursor.offset, Control.target.offset, Control.exit.offset
_SPILL, _OTHER_SPILL = Control.spill_a.offset, Control.spill_b.offset
# So many instructions after a gather, a mask may be applied to it.
_MASKED_WITHIN = 12


class _Rule(NamedTuple):
    # General registers, by the CPU's numbers.
    uses: frozenset[int]
    # Whole registers, by the decoder's; and the one of them that holds its result, if any.
    writes: frozenset[int]
    result: int
    # These are as in an Effect.
    steps: bytes = b""
    logs: tuple[int, ...] = ()
    logs_count_left: bool = False
    logs_bit_of: int = Register.NONE
    operands: tuple[tuple[int, int], ...] = ()
    logs_condition: bool = False


@dataclass
class _Item:
    instruction: Instruction
    code: bytes
    rule: _Rule


class Translator(Copies):
    def __init__(
        self, region: Region, replay: Replay, read_code: Callable[[int], bytes], orders: Orders
    ) -> None:
        super().__init__(region, replay, read_code, orders)
        # Which of MMX and x87 have been seen. They share registers, which the rules ignore.
        self._register_files: set[str] = set()
        self._rules: dict[bytes, _Rule] = {}

    def obstacle(self) -> Obstacle | None:
        return Obstacle.MMX_WITH_X87 if len(self._register_files) > 1 else None

    def _point(self, patch: int, place: int) -> None:
        self._region.write(patch - 4, struct.pack("<i", place - patch))

    def _install_switch(self) -> int:
        start, leave, lookup, end = (
            ctypes.addressof(ctypes.c_char.in_dll(self._replay.library, f"switch_{name}"))
            for name in ("enter", "leave", "lookup", "end")
        )
        self._region.write(layout.CODE, ctypes.string_at(start, end - start))
        self._to_leave, self._to_lookup = layout.CODE + leave - start, layout.CODE + lookup - start
        # An empty xsave area gives every register its first value, but for MXCSR.
        self._region.write(layout.VECTOR_STATE + 24, struct.pack("<I", 0x1F80))
        return end - start

    def _translate(self, address: int, place: int) -> bytes:
        out = Assembler(place)
        code = self._read_code(address)
        items = self._decode(address, code)
        if not items:
            self._copies[address] = out.here
            self._leave(out, self._exit_at(address, code))
            return bytes(out.code)
        self._require_room(out, address)
        if self._orders.mode == "taint":
            self._enter_muted(out, address, items[0])
        used = frozenset().union(*(item.rule.uses for item in items))
        cursor = max(set(range(16)) - used - {_RSP})
        out.save(cursor, _SPILL)
        out.load(cursor, _CURSOR)
        out.log_constant(len(self._replay.blocks), cursor)
        logged, steps = self._body(out, items, cursor)
        out.advance(cursor, logged)
        out.save(cursor, _CURSOR)
        self._ending(out, items[-1].instruction, items[-1].code, cursor)
        self._replay.add(Block([(item.instruction.ip, item.code) for item in items], steps))
        return bytes(out.code)

    def _exit_at(self, address: int, code: bytes) -> Exit:
        if address in self._special:
            return Exit("special", address)
        if Decoder(64, code).decode().mnemonic in (Mnemonic.RDRAND, Mnemonic.RDSEED):
            return Exit("random", address)
        return Exit("syscall" if code.startswith(SYSCALL) else "not-modelled", address)

    def _decode(self, address: int, code: bytes) -> list[_Item]:
        """Up to a jump, or to just before what the tracer must deal with itself."""
        items: list[_Item] = []
        # `free` needs two more to log its block.
        used = {_RSP, _RDI, _R11} if address == self._region.control.free else {_RSP}
        for instruction in Decoder(64, code, ip=address):
            text = code[instruction.ip - address : instruction.next_ip - address]
            try:
                rule = self._rule(instruction, text, _masks(items))
            except NotModelledError:
                break
            used |= rule.uses
            if len(used) == 16 or len(items) == LONGEST_BLOCK or instruction.ip in self._special:
                break
            items.append(_Item(instruction, text, rule))
            if instruction.flow_control != FlowControl.NEXT:
                break
        return items

    def _rule(self, instruction: Instruction, text: bytes, masks: set[int]) -> _Rule:
        if text in self._rules and not masks:
            return self._rules[text]
        if instruction.is_invalid:
            raise NotModelledError
        effect = effect_of(instruction, self._region.control.thread_base, masks)
        used = effect.info.used_registers()
        whole = [RegisterExt.full_register(each.register) for each in used]
        # The decoder leaves out a register that is named but makes no difference.
        named = [instruction.memory_base, instruction.memory_index]
        named += map(instruction.op_register, range(instruction.op_count))
        general = filter(RegisterExt.is_gpr, (*whole, *map(RegisterExt.full_register, named)))
        written = (full for full, each in zip(whole, used, strict=True) if each.access in WRITES)
        uses = frozenset(map(RegisterExt.number, general))
        rule = _Rule(uses, frozenset(written), result_of(effect))
        if self._orders.mode == "taint":
            rule = _Rule(
                *rule[:3],
                pack(effect.steps),
                tuple(dict.fromkeys(effect.logs)),
                effect.logs_count_left,
                effect.logs_bit_of,
                tuple(effect.operands),
                effect.logs_condition,
            )
        self._register_files |= {"MMX" for each in whole if RegisterExt.is_mm(each)}
        self._register_files |= {"x87" for each in whole if RegisterExt.is_st(each)}
        if (
            instruction.flow_control == FlowControl.NEXT
            and not instruction.is_ip_rel_memory_operand
            and not masks
        ):
            self._rules[text] = rule
        return rule

    def _require_room(self, out: Assembler, address: int) -> None:
        """The start of a copy, which leaves if the log is full."""
        full = out.here
        out.load(_RCX, _SPILL)
        self._leave(out, Exit("full", address))
        self._copies[address] = out.here
        out.save(_RCX, _SPILL)
        out.relative(b"\x0f\xb7\x0d", _CURSOR + 2)  # movzx ecx, bits 16 to 31 of the cursor
        limit = self._region.log_limit >> 16 & 0xFFFF
        out.code += b"\x8d\x89" + struct.pack("<i", -limit)  # lea ecx, [rcx - limit]
        out.code += struct.pack("<Bb", 0xE3, full - out.here - 2)  # jrcxz
        out.load(_RCX, _SPILL)

    def _body(self, out: Assembler, items: list[_Item], cursor: int) -> tuple[int, list[bytes]]:
        """How many bytes the block logs, and the steps of each instruction."""
        logged, steps = 8, []
        # The general registers that have not changed since they were logged.
        current: set[int] = set()
        for item in items:
            logs = [(each, slot_of(each)) for each in item.rule.logs if each not in current]
            for register, place in logs:
                out.log(register, cursor, logged)
                logged += place.size
            current |= set(filter(RegisterExt.is_gpr, item.rule.logs))
            current -= item.rule.writes
            if item.rule.logs_bit_of:
                out.log_inverted_bit(item.rule.logs_bit_of, cursor, logged)
                logs.append((item.rule.logs_bit_of, Slot(RESULT, 8)))
                logged += 8
            for operand in item.rule.operands:
                spare = _spare(item, cursor)
                logged += log_operand(out, item.instruction, operand, spare, cursor, logged)
            if item.rule.logs_condition:
                out.log_condition(item.instruction.condition_code - 1, cursor, logged)
                logged += 8
            if item.instruction.flow_control == FlowControl.NEXT:
                _copy(out, item, cursor)
            if item.rule.logs_count_left:
                out.log(Register.RCX, cursor, logged)
                logs.append((Register.RCX, Slot(RESULT, 8)))
                logged += 8
            taking = [_taking(place) for _, place in logs]
            watching = b""
            if (
                item.rule.result
                and (number := self._orders.watched(item.instruction.ip)) is not None
            ):
                offset, size = slot_of(item.rule.result)
                code = Code.VALUE if self._orders.mode == "values" else Code.PUBLIC
                watching = pack([Step(code, size, to=offset, value=number)])
                if code is Code.PUBLIC:
                    watching += flags_of_result(item.instruction)
                else:
                    out.log(item.rule.result, cursor, logged)
                    logged += size
            steps.append(b"".join([*taking, item.rule.steps, watching]))
        return logged, steps

    def _enter_muted(self, out: Assembler, address: int, first: _Item) -> None:
        control, rule = self._region.control, first.rule
        arguments = (RDI, RSI, RDX, RCX)[: control.muted_arguments(address)]
        if not arguments:
            return
        steps = [Step(Code.GET), *(Step(Code.ANY, 8, source=offset) for offset in arguments)]
        steps += [Step(Code.CHECK, value=SINKS.index(Sink.ADDRESS)), Step(Code.MUTE, base=RSP)]
        logs = [Register.RSP]
        if address == control.free:
            log_freed_block(out)
            steps.append(Step(Code.FREED, base=RDI, indexed=slot_of(Register.R11).offset))
            logs += [Register.RDI, Register.R11]
        first.rule = rule._replace(
            uses=rule.uses | set(map(RegisterExt.number, logs)),
            logs=tuple(dict.fromkeys((*logs, *rule.logs))),
            steps=pack(steps) + rule.steps,
        )

    def _ending(self, out: Assembler, last: Instruction, text: bytes, spare: int) -> None:
        flow = last.flow_control
        indirect = flow in (FlowControl.INDIRECT_BRANCH, FlowControl.INDIRECT_CALL)
        if indirect:
            _fetch_target(out, last, spare)
        out.load(spare, _SPILL)
        if flow in (FlowControl.CALL, FlowControl.INDIRECT_CALL):
            # The stack gets the true return address, which lies just after this push and a jump.
            out.code += b"\xff\x35\x02\x00\x00\x00\xeb\x08" + struct.pack("<Q", last.next_ip)
        elif flow == FlowControl.RETURN:
            out.relative(b"\x8f\x05", _TARGET)  # pop
            out.advance(_RSP, last.stack_pointer_increment - 8)

        if indirect or flow == FlowControl.RETURN:
            out.jump(self._to_lookup)
        elif flow == FlowControl.CONDITIONAL_BRANCH:
            taken, onwards = last.near_branch_target, last.next_ip
            branch = last.ip if self._orders.forced(last.ip) else 0
            if last.is_jcc_short_or_near:
                opcode = bytes([0x0F, text[-2 if last.is_jcc_short else -5] & 0xF | 0x80])
                self._jumps(out, [(opcode, taken), (b"\xe9", onwards)], branch)
            else:
                out.code += text[:-1] + b"\x05"  # loop and jrcxz reach only over the next jump
                self._jumps(out, [(b"\xe9", onwards), (b"\xe9", taken)], branch)
        else:
            target = last.next_ip if flow == FlowControl.NEXT else last.near_branch_target
            self._jumps(out, [(b"\xe9", target)])

    def _jumps(self, out: Assembler, jumps: list[tuple[bytes, int]], branch: int = 0) -> None:
        """Each goes to its target's copy or, until there is one, to an exit after all of them.

        `branch` is their address if they are the ways of a branch that may be forced.
        """
        exits = Assembler(out.here + sum(len(opcode) + 4 for opcode, _ in jumps))
        for (opcode, target), (_, other) in zip(jumps, reversed(jumps), strict=True):
            stub = exits.here
            if target in self._copies and not branch:
                out.relative(opcode, self._copies[target])
            else:
                out.relative(opcode, stub)
                self._leave(exits, Exit("jump", target, out.here, stub, branch, other))
        out.code += exits.code

    def _leave(self, out: Assembler, why: Exit) -> None:
        out.save_constant(len(self.exits), _EXIT)
        out.jump(self._to_leave)
        self.exits.append(why)


def _masks(earlier: list[_Item]) -> set[int]:
    """What was broadcast since a gather, which may read stale bytes that the code then masks off.

    To log the operands of every bitwise instruction would cost too much.
    """
    found: set[int] = set()
    for item in reversed(earlier[-_MASKED_WITHIN:]):
        if item.instruction.is_vsib:
            return found
        if item.instruction.mnemonic == Mnemonic.VPBROADCASTQ:
            found.add(item.instruction.op0_register)
    return set()


@functools.cache
def _taking(slot: Slot) -> bytes:
    return pack([Step(Code.LOGGED, slot.size, to=slot.offset)])


def _spare(item: _Item, cursor: int) -> int:
    return next(each for each in _LOW_REGISTERS if each not in item.rule.uses and each != cursor)


def _copy(out: Assembler, item: _Item, cursor: int) -> None:
    if not item.instruction.is_ip_rel_memory_operand:
        out.code += item.code
        return
    # The copy may lie too far away to reach the data, so a register holds its address.
    spare = _spare(item, cursor)
    out.save(spare, _OTHER_SPILL)
    out.code += encoded(_through(out, item.instruction, spare))
    out.load(spare, _OTHER_SPILL)


def _through(out: Assembler, instruction: Instruction, register: int) -> Instruction:
    """Loads the operand's address into the register, and gives an instruction that uses that."""
    out.load_constant(register, instruction.ip_rel_memory_address)
    moved = instruction.copy()
    moved.memory_base = Register.RAX + register
    moved.memory_displacement = moved.memory_displ_size = 0
    return moved


def _fetch_target(out: Assembler, jump: Instruction, spare: int) -> None:
    fetch = _through(out, jump, spare) if jump.is_ip_rel_memory_operand else jump.copy()
    fetch.code = Opcode.MOV_R64_RM64
    fetch.op1_kind, fetch.op1_register = jump.op0_kind, jump.op0_register
    fetch.op0_kind, fetch.op0_register = OpKind.REGISTER, Register.RAX + spare
    fetch.has_repne_prefix = False
    out.code += encoded(fetch)
    out.save(spare, _TARGET)
