//go:build cgo

#include "guard.h"

// Huffman tables of its own save a thumbnail 5% or more, since the standard ones fill 420 bytes.
// They save a large picture only 2%, and more than double the cost of encoding it.
// Tables fitted to photographs in advance would save 0.3%.
#define MAX_OPTIMISED_PIXELS (256 * 256)
// Below this, building the tables costs more than all the rest, to save about 300 bytes.
#define MIN_OPTIMISED_PIXELS (32 * 32)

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
      int count = info->comp_info[c].v_samp_factor * DCTSIZE;
      point_at_band(rows[c], plane, band, count, plane->height - 1);
      prefetch_band(plane, band, count);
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
  struct jpeg_compress_struct info = {.err = turbo_arm(&g, job)};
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
    JDIMENSION pixels = info.image_width * info.image_height;
    info.optimize_coding = pixels >= MIN_OPTIMISED_PIXELS && pixels <= MAX_OPTIMISED_PIXELS;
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
