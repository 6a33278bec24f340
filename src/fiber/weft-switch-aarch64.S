/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The switch for AAPCS64; see weft-switch-private.h. From the saved stack pointer up lie x19 to
 * x30, d8 to d15 and FPCR. data/weft-gdb.py reads that layout.
 *
 * This file has no .note.gnu.property, so the linker does not mark the library as working with
 * guarded control stacks, which this switch would break. */

#define FRAME_SIZE 176
#define FPCR_OFFSET 160

.macro function name
        .globl  \name
        .hidden \name
        .type   \name, %function
        .p2align 4
\name:
        .cfi_startproc
.endm

.macro end name
        .cfi_endproc
        .size   \name, . - \name
.endm

.macro save first, second, offset
        stp     \first, \second, [sp, \offset]
        .cfi_rel_offset \first, \offset
        .cfi_rel_offset \second, \offset + 8
.endm

.macro restore first, second, offset
        ldp     \first, \second, [sp, \offset]
        .cfi_restore \first
        .cfi_restore \second
.endm

.macro each_pair action
        \action x19, x20, 0
        \action x21, x22, 16
        \action x23, x24, 32
        \action x25, x26, 48
        \action x27, x28, 64
        \action x29, x30, 80
        \action d8, d9, 96
        \action d10, d11, 112
        \action d12, d13, 128
        \action d14, d15, 144
.endm

        .text

function weft_switch
        sub     sp, sp, FRAME_SIZE
        .cfi_adjust_cfa_offset FRAME_SIZE
        each_pair save
        mrs     x9, fpcr
        str     x9, [sp, FPCR_OFFSET]

        mov     x10, sp
        str     x10, [x0]
        ldr     x10, [x1]
        mov     sp, x10

        /* Writing the floating-point modes is slow, and they are nearly always the same. */
        ldr     x10, [sp, FPCR_OFFSET]
        cmp     x9, x10
        b.eq    1f
        msr     fpcr, x10
1:      each_pair restore
        add     sp, sp, FRAME_SIZE
        .cfi_adjust_cfa_offset -FRAME_SIZE
        ret
end weft_switch

function weft_switch_prepare
        and     x2, x2, -16
        sub     x2, x2, FRAME_SIZE
        stp     x3, x4, [x2]            /* x19: entry, x20: data */
        adr     x9, .Llaunch
        stp     xzr, x9, [x2, 80]       /* x29 ends the chain of frame pointers */
        mrs     x9, fpcr
        str     x9, [x2, FPCR_OFFSET]
        str     x2, [x0]
        ret
end weft_switch_prepare

/* The outermost frame of every fiber. Unwinders look up the byte before a return address. */
function weft_switch_launch
        .cfi_undefined x30
        nop
.Llaunch:
        mov     x0, x20
        blr     x19
        brk     0
end weft_switch_launch

        .section .note.GNU-stack, "", %progbits
