// The benchmark's job on libvips, with reprint's flags. Each original is decoded once, shrinking on load,
// to pixels in memory just large enough for every version. One image runs on each core, which costs less
// CPU than libvips's own threads. The savers have sharp's settings.
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <vips/vips.h>

typedef struct {
  char name[32], mode[16], format[16];
  int width, height;
} version;

static const char *from, *to;
static version versions[16];
static int count;

static int fills(const version *v) { return strcmp(v->mode, "fill") == 0; }

static double scale_of(const version *v, int width, int height) {
  double x = (double)v->width / width, y = (double)v->height / height;
  return fills(v) ? fmax(x, y) : fmin(fmin(x, y), 1);
}

static int side_at(int side, double scale) { return fmax(round(side * scale), 1); }

static void save(VipsImage *image, const version *v, const char *name) {
  int jpeg = strcmp(v->format, "jpeg") == 0;
  g_autofree char *path = g_strdup_printf("%s/%s_%s.%s[keep=none,Q=80%s]", to, v->name, name, v->format, jpeg ? ",optimize_coding" : "");
  if (vips_image_write_to_file(image, path, NULL)) vips_error_exit("%s", name);
}

static void make_versions(gpointer item, gpointer unused) {
  g_autofree char *name = item, *path = g_build_filename(from, name, NULL), *data = NULL;
  gsize size;
  if (!g_file_get_contents(path, &data, &size, NULL)) vips_error_exit("cannot read %s", path);
  g_autoptr(VipsImage) header = vips_image_new_from_buffer(data, size, "", NULL);
  if (header == NULL) vips_error_exit("%s", name);
  int turned = vips_image_get_orientation_swap(header);
  int width = turned ? header->Ysize : header->Xsize, height = turned ? header->Xsize : header->Ysize;
  double finest = 0;
  for (int i = 0; i < count; i++) finest = fmax(finest, fmin(scale_of(&versions[i], width, height), 1));

  // Without a profile to convert from, the list of options ends early.
  const char *convert = vips_image_get_typeof(header, VIPS_META_ICC_NAME) ? "output_profile" : NULL;
  g_autoptr(VipsImage) shrunk = NULL;
  if (vips_thumbnail_buffer(data, size, &shrunk, side_at(width, finest), "height", side_at(height, finest), "size", VIPS_SIZE_FORCE, convert, "srgb", NULL))
    vips_error_exit("%s", name);
  g_autoptr(VipsImage) pixels = vips_image_copy_memory(shrunk);
  if (pixels == NULL) vips_error_exit("%s", name);

  for (int i = 0; i < count; i++) {
    const version *v = &versions[i];
    double scale = scale_of(v, width, height);
    if (!fills(v) && scale == finest) {
      save(pixels, v, name);
      continue;
    }
    g_autoptr(VipsImage) resized = NULL;
    if (vips_thumbnail_image(pixels, &resized, fills(v) ? v->width : side_at(width, scale), "height", fills(v) ? v->height : side_at(height, scale),
                             "crop", fills(v) ? VIPS_INTERESTING_CENTRE : VIPS_INTERESTING_NONE, NULL))
      vips_error_exit("%s", name);
    save(resized, v, name);
  }
}

static void add_size(const char *text) {
  if (count == G_N_ELEMENTS(versions)) vips_error_exit("too many sizes");
  version *v = &versions[count++];
  strcpy(v->format, "jpeg");
  int used = 0;
  sscanf(text, "%31[^=]=%15[^:]:%dx%d%n,format=%15[a-z]%n", v->name, v->mode, &v->width, &v->height, &used, v->format, &used);
  if (text[used] != '\0' || !(fills(v) || strcmp(v->mode, "limit") == 0)) vips_error_exit("this peer cannot make %s", text);
}

int main(int argc, char **argv) {
  if (VIPS_INIT(argv[0])) vips_error_exit(NULL);
  for (int i = 1; i + 1 < argc; i += 2) {
    if (strcmp(argv[i], "--from") == 0) from = argv[i + 1];
    if (strcmp(argv[i], "--to") == 0) to = argv[i + 1];
    if (strcmp(argv[i], "--size") == 0) add_size(argv[i + 1]);
  }
  g_autoptr(GDir) originals = from && to ? g_dir_open(from, 0, NULL) : NULL;
  if (originals == NULL || g_mkdir_with_parents(to, 0750)) vips_error_exit("usage: --from FOLDER --to FOLDER --size NAME=SPEC...");
  vips_cache_set_max(0);
  vips_concurrency_set(1);
  GThreadPool *pool = g_thread_pool_new(make_versions, NULL, g_get_num_processors(), TRUE, NULL);
  for (const char *name; (name = g_dir_read_name(originals));) g_thread_pool_push(pool, g_strdup(name), NULL);
  g_thread_pool_free(pool, FALSE, TRUE);
  return 0;
}
