/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The switch for the System V x86-64 ABI; see weft-switch-private.h. From the saved stack pointer
 * up lie MXCSR and the x87 control word, r15, r14, r13, r12, rbx, rbp and the return address.
 * data/weft-gdb.py reads that layout.
 *
 * This file has no .note.gnu.property, so the linker does not mark the library as working with
 * shadow stacks, which this switch would break. */

#define MXCSR_CONTROL_BITS 0xffc0

.macro function name
        .globl  \name
        .hidden \name
        .type   \name, @function
        .p2align 4
\name:
        .cfi_startproc
.endm

.macro end name
        .cfi_endproc
        .size   \name, . - \name
.endm

.macro save register
        pushq   \register
        .cfi_adjust_cfa_offset 8
        .cfi_rel_offset \register, 0
.endm

.macro restore register
        popq    \register
        .cfi_adjust_cfa_offset -8
        .cfi_restore \register
.endm

        .text

function weft_switch
        save    %rbp
        save    %rbx
        save    %r12
        save    %r13
        save    %r14
        save    %r15
        subq    $8, %rsp
        .cfi_adjust_cfa_offset 8
        stmxcsr (%rsp)
        fnstcw  4(%rsp)
        movl    (%rsp), %eax
        movzwl  4(%rsp), %edx

        movq    %rsp, (%rdi)
        movq    (%rsi), %rsp

        /* Loading the floating-point modes is slow, and they are nearly always the same. */
        xorl    (%rsp), %eax
        andl    $MXCSR_CONTROL_BITS, %eax
        xorw    4(%rsp), %dx
        orl     %edx, %eax
        jz      1f
        ldmxcsr (%rsp)
        fldcw   4(%rsp)
1:      addq    $8, %rsp
        .cfi_adjust_cfa_offset -8
        restore %r15
        restore %r14
        restore %r13
        restore %r12
        restore %rbx
        restore %rbp
        ret
end weft_switch

function weft_switch_prepare
        andq    $-16, %rdx
        subq    $80, %rdx
        stmxcsr (%rdx)
        fnstcw  4(%rdx)
        movq    %r8, 32(%rdx)           /* r12: data */
        movq    %rcx, 40(%rdx)          /* rbx: entry */
        movq    $0, 48(%rdx)            /* rbp: ends the chain of frame pointers */
        leaq    .Llaunch(%rip), %rax
        movq    %rax, 56(%rdx)
        movq    %rdx, (%rdi)
        ret
end weft_switch_prepare

/* The outermost frame of every fiber. Unwinders look up the byte before a return address. */
function weft_switch_launch
        .cfi_undefined %rip
        nop
.Llaunch:
        movq    %r12, %rdi
        call    *%rbx
        ud2
end weft_switch_launch

        .section .note.GNU-stack, "", @progbits
