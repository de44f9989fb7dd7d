// What each target provides. An axis is a constant 0, 1 or 2.
#pragma once

#define __tenon_pure __attribute__((const))

/// A constant by the time that anything is refused, so the other target's code may stand behind it.
__tenon_pure int __tenon_is_ptx(void);

__tenon_pure unsigned long __tenon_global_id(unsigned axis);
__tenon_pure unsigned long __tenon_global_size(unsigned axis);
__tenon_pure unsigned long __tenon_global_offset(unsigned axis);
__tenon_pure unsigned long __tenon_local_id(unsigned axis);
__tenon_pure unsigned long __tenon_local_size(unsigned axis);
__tenon_pure unsigned long __tenon_group_id(unsigned axis);
__tenon_pure unsigned long __tenon_dimensions(unsigned zero);
void __tenon_barrier(void);
