//go:build cgo

#include "turbo.h"

#include <jerror.h>
#include <setjmp.h>
#include <string.h>

#ifndef LIBJPEG_TURBO_VERSION
#error "reprint needs libjpeg-turbo, not another libjpeg; or build with CGO_ENABLED=0"
#endif

// Homebrew builds the library with the version 8 interface, and Debian with 6b.
#if JPEG_LIB_VERSION >= 70
#define BLOCK_SIZE(component) ((component)->DCT_v_scaled_size)
#else
#define BLOCK_SIZE(component) ((component)->DCT_scaled_size)
#endif

#define QUOTE(text) #text
#define QUOTE_VALUE(macro) QUOTE(macro)
#define MAX_BAND (MAX_SAMP_FACTOR * DCTSIZE)

const char *turbo_version(void) { return QUOTE_VALUE(LIBJPEG_TURBO_VERSION); }

// A guard turns errors, harmful warnings and cancellation into a jump back to the entry point.
typedef struct {
  struct jpeg_error_mgr errors; // First, so that the library's pointer is the guard's.
  struct jpeg_progress_mgr progress;
  jmp_buf escape;
  turbo_job *job;
  volatile turbo_status status;
  int out_of_data;
} guard;

static void stop(j_common_ptr info, turbo_status status) {
  guard *g = (guard *)info->err;
  g->status = status;
  longjmp(g->escape, 1);
}

static void on_error(j_common_ptr info) {
  guard *g = (guard *)info->err;
  info->err->format_message(info, g->job->message);
  switch (info->err->msg_code) {
  case JERR_OUT_OF_MEMORY:
    stop(info, TURBO_NO_MEMORY);
    break;
  case JERR_IMAGE_TOO_BIG:
    stop(info, TURBO_UNSUPPORTED);
    break;
  default:
    stop(info, g->out_of_data ? TURBO_CUT_SHORT : TURBO_FAILED);
  }
}

// The library only warns where it makes up pixels. Its other warnings are about harmless oddities.
static void on_message(j_common_ptr info, int level) {
  if (level >= 0) return;
  switch (info->err->msg_code) {
  case JWRN_JPEG_EOF:
    ((guard *)info->err)->out_of_data = 1;
    break;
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
  if (__atomic_load_n(&((guard *)info->err)->job->cancelled, __ATOMIC_RELAXED)) stop(info, TURBO_FAILED);
}

static struct jpeg_error_mgr *arm(guard *g, turbo_job *job) {
  jpeg_std_error(&g->errors);
  g->errors.error_exit = on_error;
  g->errors.emit_message = on_message;
  g->progress.progress_monitor = on_progress;
  g->job = job;
  return &g->errors;
}

// Points at a band of count rows. Rows below the plane are replaced by row last.
static void point_at_band(JSAMPROW *rows, const turbo_plane *plane, int band, int count, int last) {
  for (int i = 0; i < count; i++) {
    int y = band * count + i;
    rows[i] = plane->pix + (size_t)(y < plane->height ? y : last) * plane->stride;
  }
}

static void describe(j_decompress_ptr info, turbo_job *job) {
  jpeg_calc_output_dimensions(info);
  job->space = info->jpeg_color_space;
  job->components = info->num_components;
  for (int c = 0; c < info->num_components; c++) {
    jpeg_component_info *component = &info->comp_info[c];
    turbo_plane *plane = &job->planes[c];
    plane->width = component->downsampled_width;
    plane->height = component->downsampled_height;
    plane->reduced = BLOCK_SIZE(component) < DCTSIZE;
    plane->sample_width = (double)info->max_h_samp_factor * DCTSIZE / (component->h_samp_factor * BLOCK_SIZE(component));
    plane->sample_height = (double)info->max_v_samp_factor * DCTSIZE / (component->v_samp_factor * BLOCK_SIZE(component));
  }
}

// Finds the cuts that draw no warning: those between scans, and those in arithmetic coding.
static int is_incomplete(j_decompress_ptr info, int out_of_data) {
  for (int c = 0; c < info->num_components; c++) {
    if (info->comp_info[c].quant_table == NULL) return 1;
    for (int k = 0; out_of_data && info->progressive_mode && k < DCTSIZE2; k++) {
      if (info->coef_bits[c][k] != 0) return 1;
    }
  }
  return out_of_data && info->arith_code;
}

static void read_planes(j_decompress_ptr info, guard *g) {
  JSAMPROW rows[4][MAX_BAND];
  JSAMPARRAY bands[4] = {rows[0], rows[1], rows[2], rows[3]};
  jpeg_start_decompress(info);
  for (int band = 0; info->output_scanline < info->output_height; band++) {
    for (int c = 0; c < info->num_components; c++) {
      jpeg_component_info *component = &info->comp_info[c];
      turbo_plane *plane = &g->job->planes[c];
      point_at_band(rows[c], plane, band, component->v_samp_factor * BLOCK_SIZE(component), plane->height);
    }
    jpeg_read_raw_data(info, bands, MAX_BAND);
  }
  if (is_incomplete(info, g->out_of_data)) stop((j_common_ptr)info, TURBO_CUT_SHORT);
}

turbo_status turbo_decode(turbo_job *job, const uint8_t *data, size_t size, int shrink) {
  guard g = {0};
  struct jpeg_decompress_struct info = {.err = arm(&g, job)};
  if (setjmp(g.escape) == 0) {
    jpeg_create_decompress(&info);
    info.progress = &g.progress;
    jpeg_mem_src(&info, data, size);
    jpeg_read_header(&info, TRUE);
    if (info.num_components > 4) ERREXIT2(&info, JERR_COMPONENT_COUNT, info.num_components, 4);
    info.raw_data_out = TRUE;
    info.scale_num = 1;
    info.scale_denom = shrink;
    if (job->planes[0].pix == NULL) {
      describe(&info, job);
    } else {
      read_planes(&info, &g);
    }
  }
  jpeg_destroy_decompress(&info);
  return g.status;
}

// Repeats the last column out to a whole block, so that the margin does not ring into the picture.
static void extend_rows(const turbo_plane *plane) {
  int margin = -plane->width & (DCTSIZE - 1);
  for (int y = 0; margin > 0 && y < plane->height; y++) {
    uint8_t *end = plane->pix + (size_t)y * plane->stride + plane->width;
    memset(end, end[-1], margin);
  }
}

static void write_planes(j_compress_ptr info, const turbo_job *job) {
  JSAMPROW rows[3][MAX_BAND];
  JSAMPARRAY bands[3] = {rows[0], rows[1], rows[2]};
  for (int c = 0; c < info->num_components; c++) extend_rows(&job->planes[c]);
  for (int band = 0; info->next_scanline < info->image_height; band++) {
    for (int c = 0; c < info->num_components; c++) {
      const turbo_plane *plane = &job->planes[c];
      point_at_band(rows[c], plane, band, info->comp_info[c].v_samp_factor * DCTSIZE, plane->height - 1);
    }
    jpeg_write_raw_data(info, bands, MAX_BAND);
  }
}

static void write_pixels(j_compress_ptr info, const turbo_plane *pixels) {
  JSAMPROW rows[MAX_BAND];
  for (int band = 0; info->next_scanline < info->image_height; band++) {
    point_at_band(rows, pixels, band, MAX_BAND, pixels->height - 1);
    jpeg_write_scanlines(info, rows, MAX_BAND);
  }
}

turbo_status turbo_encode(turbo_job *job, turbo_settings settings, uint8_t *buffer, unsigned long *size, uint8_t **grown) {
  guard g = {0};
  struct jpeg_compress_struct info = {.err = arm(&g, job)};
  uint8_t *file = buffer;
  if (setjmp(g.escape) == 0) {
    jpeg_create_compress(&info);
    info.progress = &g.progress;
    jpeg_mem_dest(&info, &file, size);
    info.image_width = job->planes[0].width;
    info.image_height = job->planes[0].height;
    info.input_components = job->components;
    info.in_color_space = job->space;
    jpeg_set_defaults(&info);
    jpeg_set_quality(&info, settings.quality, TRUE);
    if (info.num_components > 1) {
      info.comp_info[0].h_samp_factor = settings.cell_width;
      info.comp_info[0].v_samp_factor = settings.cell_height;
    }
    if (settings.progressive) jpeg_simple_progression(&info);
    info.raw_data_in = job->space != JCS_EXT_RGBX;
    jpeg_start_compress(&info, TRUE);
    if (info.raw_data_in) {
      write_planes(&info, job);
    } else {
      write_pixels(&info, &job->planes[0]);
    }
    jpeg_finish_compress(&info);
  } else if (info.dest != NULL) {
    info.dest->term_destination(&info); // Reveals a grown buffer, which would else leak.
  }
  *grown = file == buffer ? NULL : file;
  jpeg_destroy_compress(&info);
  return g.status;
}
