// Whole-image calls into libjpeg-turbo, so that its longjmp never crosses Go frames.
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include <jpeglib.h>

typedef enum { TURBO_OK, TURBO_FAILED, TURBO_CUT_SHORT, TURBO_UNSUPPORTED, TURBO_NO_MEMORY } turbo_status;

typedef struct {
  uint8_t *pix;
  int width, height, stride;
  double sample_width, sample_height; // In pixels of the original.
  int reduced;                        // Smaller than the file stores it.
} turbo_plane;

// One call's picture and outcome.
typedef struct {
  J_COLOR_SPACE space;
  int components;
  turbo_plane planes[4];
  int32_t cancelled; // Set from another thread to make the call fail soon.
  char message[JMSG_LENGTH_MAX];
} turbo_job;

typedef struct {
  int quality;
  bool progressive;
  int cell_width, cell_height; // Pixels to a sample of chroma.
} turbo_settings;

const char *turbo_version(void);

// Describes the planes at 1/shrink of full size if they have no memory yet, and else fills them.
turbo_status turbo_decode(turbo_job *job, const uint8_t *data, size_t size, int shrink);

// Encodes grey or YCbCr planes, whose margins it overwrites, or one interleaved JCS_EXT_RGBX plane.
// The file is written to buffer, of *size bytes. If it outgrows that, it is in *grown, for the caller to free.
turbo_status turbo_encode(turbo_job *job, turbo_settings settings, uint8_t *buffer, unsigned long *size, uint8_t **grown);
