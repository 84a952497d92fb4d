// Whole-image calls into libjpeg-turbo, so that its longjmp never crosses Go frames.
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include <jpeglib.h>

typedef enum { TURBO_OK, TURBO_FAILED, TURBO_CUT_SHORT, TURBO_UNSUPPORTED, TURBO_NO_MEMORY } turbo_status;

// Its memory runs on to whole blocks, and then for one more row.
typedef struct {
  uint8_t *pix;
  int width, height, stride;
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
  size_t start, end;
} turbo_span;

// A file, of which only the spans are read.
typedef struct {
  const uint8_t *data;
  const turbo_span *spans;
  int span_count;
} turbo_file;

// How one component is decoded.
struct jvirt_barray_control {
  int block_side; // 8, 4, 2 or 1 samples.
  // Room for the coefficients of a file with several scans. Rows are cleared as they are first used.
  JBLOCKARRAY rows;
  JDIMENSION blocks_across, blocks_down, rows_cleared;
  JDIMENSION rows_held; // Rows this far apart are the same memory.
};

// A band is a row of coding units. The planes hold those from first_band to before end_band.
typedef struct {
  int width, height;
  int first_band, end_band;
  bool scans_abreast; // Each file holds one scan, and all are read together, band by band.
  struct jvirt_barray_control components[4];
} turbo_layout;

typedef struct {
  int quality;
  bool progressive;
  int cell_width, cell_height; // Pixels to a sample of chroma.
} turbo_settings;

const char *turbo_version(void);

// Sets the job's space and components, and fills its planes if there is a layout.
// There is one file, unless the layout has scans abreast.
turbo_status turbo_decode(turbo_job *job, const turbo_file *files, int count, turbo_layout *layout);

// Encodes grey or YCbCr planes, whose margins it overwrites, or one interleaved JCS_EXT_RGBX plane.
// The file is written to buffer, of *size bytes. If it outgrows that, it is in *grown, for the caller to free.
turbo_status turbo_encode(turbo_job *job, turbo_settings settings, uint8_t *buffer, unsigned long *size, uint8_t **grown);
