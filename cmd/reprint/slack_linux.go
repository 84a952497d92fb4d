package main

// After each long call into C, the Go runtime's monitor thread wakes every 20 µs for a while, which costs
// several percent of a run. Timer slack lets the kernel merge those wakings. Above a millisecond, the monitor is so
// slow to free a thread that waits for the disk that cores go idle. A thread inherits its slack,
// so it has to be set before the runtime starts, and only C runs that early.

/*
#include <sys/prctl.h>

#define SLACK_NANOSECONDS 1000000UL

__attribute__((constructor)) static void loosen_timers(void) { prctl(PR_SET_TIMERSLACK, SLACK_NANOSECONDS); }
*/
import "C"
