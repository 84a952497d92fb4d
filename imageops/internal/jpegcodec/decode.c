//go:build cgo

#include "guard.h"

// Homebrew builds the library with the version 8 interface, and Debian with 6b.
#if JPEG_LIB_VERSION >= 70
#define SET_BLOCK_SIDE(component, side) ((component)->DCT_h_scaled_size = (component)->DCT_v_scaled_size = (side))
#else
#define SET_BLOCK_SIDE(component, side) ((component)->DCT_scaled_size = (side))
#endif

typedef struct {
  struct jpeg_decompress_struct info; // First, so that the library's pointer is the decoder's.
  struct jpeg_source_mgr source;
  guard *guard;
  turbo_file file;
  turbo_layout *layout;
  int arrays_lent;
  JQUANT_TBL tables[4];
} decoder;

// The layout comes from Go's reading of the header. Memory is safe only if the library reads it alike.
static void require(decoder *d, bool agreement) {
  if (!agreement) ERREXIT(&d->info, JERR_BAD_LENGTH);
}

static void do_nothing(j_decompress_ptr info) {}

static boolean next_span(j_decompress_ptr info) {
  static const JOCTET end_marker[] = {0xff, JPEG_EOI};
  decoder *d = (decoder *)info;
  if (d->file.span_count == 0) {
    d->guard->out_of_data = true;
    d->source.next_input_byte = end_marker;
    d->source.bytes_in_buffer = sizeof end_marker;
    return TRUE;
  }
  turbo_span span = *d->file.spans++;
  d->file.span_count--;
  d->source.next_input_byte = d->file.data + span.start;
  d->source.bytes_in_buffer = span.end - span.start;
  return TRUE;
}

static void skip_bytes(j_decompress_ptr info, long count) {
  struct jpeg_source_mgr *source = info->src;
  if (count <= 0) return;
  for (; (size_t)count > source->bytes_in_buffer; next_span(info)) count -= source->bytes_in_buffer;
  source->next_input_byte += count;
  source->bytes_in_buffer -= count;
}

// Coefficients live in the caller's pooled memory: fresh pages would cost as much as a scan.
static jvirt_barray_ptr lend_array(j_common_ptr info, int pool, boolean zeroed, JDIMENSION across, JDIMENSION down, JDIMENSION most) {
  decoder *d = (decoder *)info;
  require(d, d->arrays_lent < d->info.num_components);
  jvirt_barray_ptr array = &d->layout->components[d->arrays_lent++];
  require(d, across <= array->blocks_across && down <= array->blocks_down);
  return array;
}

static JBLOCKARRAY access_array(j_common_ptr info, jvirt_barray_ptr array, JDIMENSION first, JDIMENSION count, boolean writable) {
  require((decoder *)info, first + count <= array->blocks_down && array->rows_cleared <= first + array->rows_held);
  while (array->rows_cleared < first + count) memset(array->rows[array->rows_cleared++], 0, array->blocks_across * sizeof(JBLOCK));
  return array->rows + first;
}

// A reduced inverse DCT averages pixels, which folds fine detail into false patterns.
// Dequantising the higher frequencies to zero removes that detail first, at no cost.
static void keep_low_frequencies(decoder *d) {
  for (int c = 0; c < d->info.num_components; c++) {
    jpeg_component_info *component = &d->info.comp_info[c];
    const JQUANT_TBL *table = component->quant_table;
    if (table == NULL && component->quant_tbl_no < NUM_QUANT_TBLS) table = d->info.quant_tbl_ptrs[component->quant_tbl_no];
    if (table == NULL) ERREXIT1(&d->info, JERR_NO_QUANT_TABLE, component->quant_tbl_no);
    int side = d->layout->components[c].block_side;
    for (int k = 0; k < DCTSIZE2; k++) d->tables[c].quantval[k] = k % DCTSIZE < side && k / DCTSIZE < side ? table->quantval[k] : 0;
    component->quant_table = &d->tables[c];
  }
}

// The library has no setting for one component's scale, and would decode chroma as finely as luma.
// It realises its arrays after it has chosen the scales and before it uses them, so they are replaced then.
static void set_scales(j_common_ptr info) {
  decoder *d = (decoder *)info;
  for (int c = 0; c < d->info.num_components; c++) SET_BLOCK_SIDE(&d->info.comp_info[c], d->layout->components[c].block_side);
  if (!d->info.buffered_image) keep_low_frequencies(d);
}

// Finds the cuts between scans, which draw no warning.
static bool lacks_scans(const decoder *d) {
  for (int c = 0; c < d->info.num_components; c++) {
    if (d->info.comp_info[c].quant_table == NULL) return true;
    for (int k = 0; d->guard->out_of_data && d->info.progressive_mode && k < DCTSIZE2; k++) {
      if (d->info.coef_bits[c][k] != 0) return true;
    }
  }
  return false;
}

static void read_scans(decoder *d) {
  j_common_ptr common = (j_common_ptr)&d->info;
  while (jpeg_consume_input(&d->info) != JPEG_REACHED_EOI) common->progress->progress_monitor(common);
  if (lacks_scans(d)) turbo_stop(common, TURBO_CUT_SHORT);
}

static void start(decoder *d) {
  j_decompress_ptr info = &d->info;
  require(d, info->image_width == (JDIMENSION)d->layout->width && info->image_height == (JDIMENSION)d->layout->height);
  for (int c = 0; c < info->num_components; c++) {
    require(d, info->comp_info[c].width_in_blocks * d->layout->components[c].block_side <= (JDIMENSION)d->guard->job->planes[c].stride);
  }
  info->raw_data_out = TRUE;
  info->buffered_image = jpeg_has_multiple_scans(info);
  info->do_block_smoothing = FALSE;
  info->mem->request_virt_barray = lend_array;
  info->mem->access_virt_barray = access_array;
  info->mem->realize_virt_arrays = set_scales;
  jpeg_start_decompress(info);
  for (int i = 0; i < info->comps_in_scan; i++) {
    jpeg_component_info *component = info->cur_comp_info[i];
    require(d, component->MCU_sample_width == component->MCU_width * d->layout->components[component->component_index].block_side);
  }
}

// Some phones lose a file's last few bytes. That touches one coding unit in a corner, which is forgiven
// in a picture of at least this many.
#define MANY_UNITS 1000

// The library leaves every unit after the one in which the data ends exactly mid-grey.
static bool last_unit_is_blank(const turbo_job *job) {
  for (int c = 0; c < job->components; c++) {
    const turbo_plane *plane = &job->planes[c];
    if (plane->pix[(size_t)(plane->height - 1) * plane->stride + plane->width - 1] != CENTERJSAMPLE) return false;
  }
  return true;
}

// The last decoder writes the planes. Any others add their scans to each band just before it does.
static void read_planes(decoder *decoders, int decoder_count) {
  decoder *d = &decoders[decoder_count - 1];
  j_decompress_ptr info = &d->info;
  const turbo_layout *layout = d->layout;
  JSAMPROW rows[4][MAX_BAND];
  JSAMPARRAY bands[4] = {rows[0], rows[1], rows[2], rows[3]};
  for (decoder *each = decoders; each <= d; each++) start(each);
  if (info->buffered_image) {
    if (!layout->scans_abreast) read_scans(d);
    keep_low_frequencies(d);
    jpeg_start_output(info, info->input_scan_number);
  }
  // The bands below a crop are read too: damage above them often shows only when a scan runs out of data.
  for (int band = 0; info->output_scanline < info->output_height; band++) {
    bool wanted = band >= layout->first_band && band < layout->end_band;
    d->guard->may_run_dry = band + 1 == (int)info->total_iMCU_rows && info->MCUs_per_row * info->MCU_rows_in_scan >= MANY_UNITS;
    for (int c = 0; c < info->num_components; c++) {
      const turbo_plane *plane = &d->guard->job->planes[c];
      int count = info->comp_info[c].v_samp_factor * layout->components[c].block_side;
      info->comp_info[c].component_needed = wanted; // Spares the inverse DCT.
      point_at_band(rows[c], plane, wanted ? band - layout->first_band : 0, count, plane->height);
      if (wanted) prefetch_band(plane, band - layout->first_band, count);
    }
    for (decoder *earlier = decoders; earlier < d; earlier++) jpeg_consume_input(&earlier->info);
    jpeg_read_raw_data(info, bands, MAX_BAND);
  }
  // Arithmetic coding draws no warning when its data runs out.
  bool arithmetic_cut = d->guard->out_of_data && info->arith_code;
  // A loss in the last band harms no version that ends above it.
  bool shows_last_band = layout->end_band == (int)info->total_iMCU_rows;
  if (arithmetic_cut || (d->guard->ran_dry && shows_last_band && last_unit_is_blank(d->guard->job))) turbo_stop((j_common_ptr)info, TURBO_CUT_SHORT);
}

static void read_header(decoder *d) {
  d->source = (struct jpeg_source_mgr){
      .init_source = do_nothing,
      .fill_input_buffer = next_span,
      .skip_input_data = skip_bytes,
      .resync_to_restart = jpeg_resync_to_restart,
      .term_source = do_nothing,
  };
  d->info.err = &d->guard->errors;
  jpeg_create_decompress(&d->info);
  d->info.progress = &d->guard->progress;
  d->info.src = &d->source;
  jpeg_read_header(&d->info, TRUE);
  require(d, d->info.num_components <= 4);
}

turbo_status turbo_decode(turbo_job *job, const turbo_file *files, int count, turbo_layout *layout) {
  guard g = {0};
  decoder *decoders = calloc(count, sizeof *decoders);
  if (decoders == NULL) return TURBO_NO_MEMORY;
  turbo_arm(&g, job);
  if (setjmp(g.escape) == 0) {
    for (int i = 0; i < count; i++) {
      decoders[i] = (decoder){.guard = &g, .file = files[i], .layout = layout};
      read_header(&decoders[i]);
    }
    job->space = decoders->info.jpeg_color_space;
    job->components = decoders->info.num_components;
    if (layout != NULL) read_planes(decoders, count);
  }
  for (int i = 0; i < count; i++) jpeg_destroy_decompress(&decoders[i].info);
  free(decoders);
  return g.status;
}
