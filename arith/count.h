/* Operation counters. They exist only in the counting build (-DDH_COUNTING), which is never timed.
 *
 * COUNT("fp_add", 3) adds 3 to "fp_add" and to "S/fp_add" for each open scope S.
 * COUNT_ENTER("mul") counts one "mul" in the same way, then opens a scope of that name.
 */
#ifndef COUNT_H
#define COUNT_H

#ifdef DH_COUNTING
void dh_count(const char *name, long times);
void dh_count_enter(const char *scope);
void dh_count_leave(void);
#define COUNT(name, times) dh_count(name, times)
#define COUNT_ENTER(scope) dh_count_enter(scope)
#define COUNT_LEAVE() dh_count_leave()
#else
#define COUNT(name, times) ((void)0)
#define COUNT_ENTER(scope) ((void)0)
#define COUNT_LEAVE() ((void)0)
#endif

#endif
