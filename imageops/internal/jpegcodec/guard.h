// What the decoder and the encoder share.
#include "turbo.h"

#include <jerror.h>
#include <setjmp.h>
#include <string.h>

#define MAX_BAND (MAX_SAMP_FACTOR * DCTSIZE)

// A guard turns errors, harmful warnings and cancellation into a jump back to the entry point.
typedef struct {
  struct jpeg_error_mgr errors; // First, so that the library's pointer is the guard's.
  struct jpeg_progress_mgr progress;
  jmp_buf escape;
  turbo_job *job;
  volatile turbo_status status;
  bool out_of_data;
  bool may_run_dry, ran_dry; // Whether a scan may go on past the end of the data, and did.
} guard;

struct jpeg_error_mgr *turbo_arm(guard *g, turbo_job *job);

void turbo_stop(j_common_ptr info, turbo_status status);

// Points at a band of count rows. Rows below the plane are replaced by row last.
static inline void point_at_band(JSAMPROW *rows, const turbo_plane *plane, int band, int count, int last) {
  for (int i = 0; i < count; i++) {
    int y = band * count + i;
    rows[i] = plane->pix + (size_t)(y < plane->height ? y : last) * plane->stride;
  }
}

// The library visits blocks across many rows at once, which the processor does not foresee.
static inline void prefetch_band(const turbo_plane *plane, int band, int count) {
  const size_t cache_line = 64, size = (size_t)count * plane->stride, end = (size_t)plane->height * plane->stride;
  for (size_t at = band * size; at < (band + 1) * size && at < end; at += cache_line) __builtin_prefetch(plane->pix + at);
}
