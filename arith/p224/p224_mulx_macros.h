/* Assembler macros for the field of p224_int64_field.h, with BMI2 and ADX.
 *
 * A double-length product lies in r8 ... r15, and its reduction in r12 ... r15. Arguments are
 * addresses with a displacement, such as 0(%rsi). rax, rbx and rdx are scratch, and rcx holds 32.
 * Factors are below 2^232, so the high word of any product with a top limb is below 2^40, and can
 * take carries without passing one on.
 *
 * `lift` is the multiple of p that the reduction adds, as in fe_reduce. Its lowest word is added
 * by the product, where that is free, so a product and its reduction must name the same lift. */
// clang-format off

.macro enter_kernel frame
    .cfi_startproc
    .irp register, %rbx, %rbp, %r12, %r13, %r14, %r15
    push \register
    .cfi_adjust_cfa_offset 8
    .cfi_rel_offset \register, 0
    .endr
    sub $\frame, %rsp
    .cfi_adjust_cfa_offset \frame
    mov $32, %ecx
.endm

.macro leave_kernel frame
    add $\frame, %rsp
    .cfi_adjust_cfa_offset -\frame
    .irp register, %r15, %r14, %r13, %r12, %rbp, %rbx
    pop \register
    .cfi_adjust_cfa_offset -8
    .endr
    ret
    .cfi_endproc
.endm

/* Applies `first` to the lowest word of a and w0, then `rest` to the other three. */
.macro chain first, rest, a, w0=%r12, w1=%r13, w2=%r14, w3=%r15
    \first \a, \w0
    \rest 8+\a, \w1
    \rest 16+\a, \w2
    \rest 24+\a, \w3
.endm

.macro store to, w0=%r12, w1=%r13, w2=%r14, w3=%r15
    mov \w0, \to
    mov \w1, 8+\to
    mov \w2, 16+\to
    mov \w3, 24+\to
.endm

.macro minus a
    chain sub, sbb, \a
.endm

/* Stores a - (r12 ... r15). */
.macro store_taken_from to, a
    chain mov, mov, \a, %r8, %r9, %r10, %r11
    sub %r12, %r8
    sbb %r13, %r9
    sbb %r14, %r10
    sbb %r15, %r11
    store \to, %r8, %r9, %r10, %r11
.endm

/* Adds rdx * word to (low, high), on both carry chains. */
.macro accumulate word, low, high
    mulx \word, %rax, %rbx
    adox %rax, \low
    adcx %rbx, \high
.endm

/* (w0 ... w4) = (w0 ... w3) + word * b */
.macro row word, b, w0, w1, w2, w3, w4
    mov \word, %rdx
    xor \w4, \w4
    accumulate \b, \w0, \w1
    accumulate 8+\b, \w1, \w2
    accumulate 16+\b, \w2, \w3
    mulx 24+\b, %rax, %rbx
    adox %rax, \w3
    adox \w4, \w4
    adcx %rbx, \w4
.endm

/* ab + lift 2^256 */
.macro wide_product a, b, lift
    mov \a, %rdx
    mulx \b, %r8, %r9
    mulx 8+\b, %rax, %r10
    add %rax, %r9
    mulx 16+\b, %rax, %r11
    adc %rax, %r10
    mulx 24+\b, %rax, %r12
    adc %rax, %r11
    adc $\lift, %r12
    row 8+\a, \b, %r9, %r10, %r11, %r12, %r13
    row 16+\a, \b, %r10, %r11, %r12, %r13, %r14
    row 24+\a, \b, %r11, %r12, %r13, %r14, %r15
.endm

/* Doubles (low, high) on one carry chain, and adds (rax, rbx) = word^2 on the other. */
.macro diagonal word, low, high
    mov \word, %rdx
    mulx %rdx, %rax, %rbx
    adcx \low, \low
    adox %rax, \low
    .ifnc \high, %r15
    adcx \high, \high
    .endif
    adox %rbx, \high
.endm

/* a^2 + lift 2^256, for an even lift. The six cross products are summed first. */
.macro wide_square a, lift
    mov \a, %rdx
    mulx 8+\a, %r9, %r10
    mulx 16+\a, %r8, %r11
    mulx 24+\a, %r15, %r14
    mov 8+\a, %rdx
    mulx 16+\a, %rax, %rbx
    mulx 24+\a, %r12, %r13
    add $\lift / 2, %r14
    add %rax, %r15
    adc %rbx, %r12
    adc $0, %r13
    add %r8, %r10
    adc %r15, %r11
    adc %r14, %r12
    mov 16+\a, %rdx
    mulx 24+\a, %rax, %r14
    adc %rax, %r13
    adc $0, %r14

    xor %r15d, %r15d
    mov \a, %rdx
    mulx %rdx, %r8, %rbx
    adcx %r9, %r9
    adox %rbx, %r9
    diagonal 8+\a, %r10, %r11
    diagonal 16+\a, %r12, %r13
    diagonal 24+\a, %r14, %r15
.endm

/* Given the high half of the last quotient word in `shifted`, completes that word of q 2^32 from
 * `word`, adds it to `next`, and leaves the high half of `word` in its place. */
.macro quotient_step shifted, word, next
    shlx %rcx, \word, %rax
    shrx %rcx, \word, \word
    lea (\shifted, %rax), \shifted
    adc \shifted, \next
.endm

/* Montgomery reduction: with s = q 2^32, the result is (t + s 2^64 - s 2^192) / 2^256. */
.macro reduce lift
    movabs $-(\lift << 32), %rbx
    mov %r8d, %eax
    sub %rax, %rbx
    shlx %rcx, %r8, %rax
    shr $32, %r8
    add %rax, %r9
    quotient_step %r8, %r9, %r10
    quotient_step %r9, %r10, %r11
    quotient_step %r10, %r11, %r12
    lea (%r11, %rbx), %r11 /* the top word of s, always negative */
    adc %r11, %r13
    adc $-1, %r14
    adc $-1, %r15
    sub %r8, %r12
    sbb %r9, %r13
    sbb %r10, %r14
    sbb %r11, %r15
.endm

.macro product a, b, lift=1
    wide_product \a, \b, \lift
    reduce \lift
.endm

.macro square a, lift=2
    wide_square \a, \lift
    reduce \lift
.endm

/* Adds half of (the value + a), modulo p. */
.macro plus_half_of_sum a
    chain mov, mov, \a, %r8, %r9, %r10, %r11
    add %r12, %r8
    adc %r13, %r9
    adc %r14, %r10
    adc %r15, %r11
    mov %r8d, %eax
    and $1, %eax
    mov %rax, %rbx
    neg %rbx
    shlx %rcx, %rbx, %rdx
    add %rax, %r8 /* p, if the sum is odd */
    mov %ebx, %eax
    adc %rdx, %r9
    adc %rbx, %r10
    adc %rax, %r11
    shr $1, %r11
    rcr $1, %r10
    rcr $1, %r9
    rcr $1, %r8
    add %r8, %r12
    adc %r9, %r13
    adc %r10, %r14
    adc %r11, %r15
.endm
