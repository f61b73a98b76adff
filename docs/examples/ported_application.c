/* ported_application CACHE_FILE [SELECTOR [BUILD_OPTIONS]]
 *
 * The OpenCL set-up of a video encoder that has left its loader, its device choice and its cache to clshim-kit. */
#include <clshim/kit.h>
#include <stdio.h>

static const char* const kSource = "__kernel void halve(__read_only image2d_t from, __write_only image2d_t to) {}";

static const char* check_image_formats(cl_device_id device, void* unused) {
  (void)unused;
  cl_image_format formats[256];
  cl_uint count = 0;
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  clGetSupportedImageFormats(context, CL_MEM_READ_WRITE, CL_MEM_OBJECT_IMAGE2D, 256, formats, &count);
  clReleaseContext(context);
  for (cl_uint i = 0; i < count && i < 256; ++i) {
    if (formats[i].image_channel_order == CL_RGBA && formats[i].image_channel_data_type == CL_UNSIGNED_INT8)
      return NULL;
  }
  return "it has no RGBA images of 8-bit integers";
}

/* There is one program, so one file will do. clshim notices an entry that is stale, cut short or for another device. */
static size_t load(const char* name, void* bytes, size_t room, void* path) {
  (void)name;
  FILE* file = fopen(path, "rb");
  if (file == NULL) return 0;
  const long size = fread(bytes, 1, room, file) == room && fseek(file, 0, SEEK_END) == 0 ? ftell(file) : 0;
  fclose(file);
  return (size_t)size;
}

static cl_bool store(const char* name, const void* bytes, size_t size, void* path) {
  (void)name;
  FILE* file = fopen(path, "wb");
  const int is_written = file != NULL && fwrite(bytes, 1, size, file) == size;
  return file != NULL && fclose(file) == 0 && is_written;
}

static void announce(void* path) { printf("Compiling the kernels for %s...\n", (char*)path); }

static void say(const char* label, char* text) {
  if (text != NULL) printf("%s: %s\n", label, text);
  clshim_free_text(text);
}

/* `device` is the caller's own, or NULL. Returns NULL if the encoder must do without OpenCL. */
static cl_program set_up(cl_device_id device, const char* selector, char* cache_file, const char* options) {
  char* why_not = NULL;
  if (device == NULL) clshim_pick_devices_if(selector, check_image_formats, NULL, 1, &device, NULL, &why_not);
  say("No OpenCL", why_not);
  if (device == NULL) return NULL;
  say("Device", clshim_device_text(device, CL_DEVICE_NAME));
  if (clshim_has_extension(device, "cl_arm_import_memory") && clshim_library_symbol("clImportMemoryARM") != NULL) {
    puts("Frames can be shared without a copy.");
  }

  const clshim_build_request request = {.size = sizeof request,
                                        .source_count = 1,
                                        .sources = &kSource,
                                        .options = options,
                                        .load = load,
                                        .store = store,
                                        .before_compiling = announce,
                                        .user_data = cache_file};
  cl_int status = CL_SUCCESS;
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_program program = clshim_build_program(context, device, &request, NULL, &status);
  clReleaseContext(context); /* the program keeps it */
  if (status == CL_SUCCESS) return program;
  say(clshim_error_name(status), clshim_build_log(program, device));
  clReleaseProgram(program);
  return NULL;
}

int main(int argc, char** argv) {
  cl_program program = argc > 1 ? set_up(NULL, argc > 2 ? argv[2] : "gpu", argv[1], argc > 3 ? argv[3] : "") : NULL;
  return program != NULL && clReleaseProgram(program) == CL_SUCCESS ? 0 : 1;
}
