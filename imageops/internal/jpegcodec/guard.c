//go:build cgo

#include "guard.h"

#ifndef LIBJPEG_TURBO_VERSION
#error "reprint needs libjpeg-turbo, not another libjpeg; or build with CGO_ENABLED=0"
#endif

#define QUOTE(text) #text
#define QUOTE_VALUE(macro) QUOTE(macro)

const char *turbo_version(void) { return QUOTE_VALUE(LIBJPEG_TURBO_VERSION); }

void turbo_stop(j_common_ptr info, turbo_status status) {
  guard *g = (guard *)info->err;
  g->status = status;
  longjmp(g->escape, 1);
}

static void on_error(j_common_ptr info) {
  guard *g = (guard *)info->err;
  info->err->format_message(info, g->job->message);
  switch (info->err->msg_code) {
  case JERR_OUT_OF_MEMORY:
    turbo_stop(info, TURBO_NO_MEMORY);
    break;
  case JERR_IMAGE_TOO_BIG:
    turbo_stop(info, TURBO_UNSUPPORTED);
    break;
  default:
    turbo_stop(info, g->out_of_data ? TURBO_CUT_SHORT : TURBO_FAILED);
  }
}

// The library only warns where it makes up pixels. Its other warnings are about harmless oddities.
static void on_message(j_common_ptr info, int level) {
  if (level >= 0) return;
  guard *g = (guard *)info->err;
  if (info->err->msg_code == JWRN_HIT_MARKER && g->out_of_data && g->may_run_dry) {
    g->ran_dry = true;
    return;
  }
  switch (info->err->msg_code) {
  case JWRN_HIT_MARKER:
  case JWRN_HUFF_BAD_CODE:
  case JWRN_MUST_RESYNC:
#ifdef D_ARITH_CODING_SUPPORTED
  case JWRN_ARITH_BAD_CODE:
#endif
    on_error(info);
  }
}

static void on_progress(j_common_ptr info) {
  if (__atomic_load_n(&((guard *)info->err)->job->cancelled, __ATOMIC_RELAXED)) turbo_stop(info, TURBO_FAILED);
}

struct jpeg_error_mgr *turbo_arm(guard *g, turbo_job *job) {
  jpeg_std_error(&g->errors);
  g->errors.error_exit = on_error;
  g->errors.emit_message = on_message;
  g->progress.progress_monitor = on_progress;
  g->job = job;
  return &g->errors;
}
