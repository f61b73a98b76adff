#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <ctime>

#include "core/os.hpp"

#ifdef __ELF__
#include <link.h>
#else
#include <mach-o/dyld.h>
#endif
#ifdef __linux__
#include <sys/auxv.h>
#endif
#ifdef __GLIBC__
#include <sys/syscall.h>
// NOLINTNEXTLINE(bugprone-reserved-identifier): glibc exports it for the destructors of thread_local objects
extern "C" [[gnu::visibility("default")]] int __cxa_thread_atexit_impl(void (*)(void*), void*, void* in_library);
#endif

namespace clshim_impl::os {
namespace {

using core::List;
using core::Text;

// Null if clshim is part of the program itself.
const char* own_file() {
  const void* in_program = nullptr;
#ifdef __ELF__
  const auto take_first = [](dl_phdr_info* image, std::size_t /*size*/, void* result) {
    *static_cast<const void**>(result) = image->dlpi_phdr;
    return 1;
  };
  dl_iterate_phdr(take_first, &in_program);
#else
  in_program = _dyld_get_image_header(0);
#endif
  Dl_info program{};
  Dl_info own{};
  dladdr(in_program, &program);
  dladdr(reinterpret_cast<void*>(&own_file), &own);
  return own.dli_fbase != program.dli_fbase ? own.dli_fname : nullptr;
}

// The name of one symbol that an open library exports, or null.
const char* any_export_of([[maybe_unused]] void* library) {
#if defined(RTLD_DI_LINKMAP) || defined(__GLIBC__)
  link_map* image = nullptr;
  if (dlinfo(library, RTLD_DI_LINKMAP, &image) != 0) return nullptr;
  const auto table = [&](std::intptr_t tag) -> std::uintptr_t {
    const auto* entry = static_cast<const ElfW(Dyn)*>(image->l_ld);  // FreeBSD gives it no type
    while (entry->d_tag != DT_NULL && entry->d_tag != tag) ++entry;
    const auto base = (std::uintptr_t)image->l_addr;  // NOLINT(google-readability-casting): FreeBSD has a pointer
    const std::uintptr_t address = entry->d_un.d_ptr;
    return address == 0 || address >= base ? address : base + address;  // only glibc has added the base
  };
  // The second word of the newer hash table is the first export's number, and that of the older one counts all symbols.
  const bool is_newer = table(DT_GNU_HASH) != 0;
  const auto* const hashes = reinterpret_cast<const std::uint32_t*>(table(is_newer ? DT_GNU_HASH : DT_HASH));
  if (hashes == nullptr) return nullptr;
  const std::uint32_t word = hashes[1];
  const auto* const symbols = reinterpret_cast<const ElfW(Sym)*>(table(DT_SYMTAB));
  const bool has_export = !is_newer || reinterpret_cast<std::uintptr_t>(symbols + word) < table(DT_STRTAB);
  return has_export ? reinterpret_cast<const char*>(table(DT_STRTAB)) + symbols[is_newer ? word : word - 1].st_name
                    : nullptr;
#else
  return nullptr;
#endif
}

// The first 4 KiB of a file.
Text start_of_file(const char* path) {
  constexpr std::size_t kMostBytes = 4096;
  const Uncancellable while_open;
  const int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (file < 0) return {};
  List<char> letters;
  const bool is_read = letters.add_zeros(kMostBytes + 1) && read(file, letters.begin(), kMostBytes) > 0;
  close(file);
  return is_read ? Text(std::move(letters)) : Text();
}

// Android's libraries are opened on demand, so that programs need not link them.
template <class Function>
Function* android_function(const char* library, const char* name) {
  void* const opened = kFamily == Family::android ? dlopen(library, RTLD_LAZY | RTLD_LOCAL) : nullptr;
  return opened != nullptr ? reinterpret_cast<Function*>(dlsym(opened, name)) : nullptr;
}

}  // namespace

Text read_variable(const char* name) {
  const char* const value = std::getenv(name);
  return value != nullptr ? Text({value}) : Text();
}

bool is_privileged() {
#ifdef __linux__
  return getauxval(AT_SECURE) != 0 || getuid() != geteuid() || getgid() != getegid();
#else
  return issetugid() != 0;
#endif
}

void print_line(bool is_warning, const char* line) {
  constexpr int kAndroidInfo = 4;
  constexpr int kAndroidWarning = 5;
  std::fputs(line, stderr);
  const auto write_log = android_function<int(int, const char*, const char*)>("liblog.so", "__android_log_write");
  if (write_log != nullptr) write_log(is_warning ? kAndroidWarning : kAndroidInfo, "clshim", line);
}

unsigned long process_id() { return static_cast<unsigned long>(getpid()); }

// The kernel answers a bad address with an error instead of a signal.
bool is_readable(const void* address) {
  const Uncancellable while_open;
  int ends[2];
  if (pipe(ends) != 0) return false;
  const bool was_read = write(ends[1], address, 1) == 1;
  close(ends[0]);
  close(ends[1]);
  return was_read;
}

bool call_before_libraries_end(void (*handler)()) {
#ifdef __GLIBC__
  // glibc runs a handler too late if a library's constructor has registered it before main. The destructors of the
  // exiting thread come first of all, so the main thread gets one of those too.
  const auto call = [](void* function) { reinterpret_cast<void (*)()>(function)(); };
  void* const function = reinterpret_cast<void*>(handler);
  if (syscall(SYS_gettid) == getpid()) __cxa_thread_atexit_impl(call, function, function);
#endif
  return std::atexit(handler) == 0;
}

std::chrono::milliseconds steady_time() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return std::chrono::seconds(now.tv_sec) + std::chrono::milliseconds(now.tv_nsec / 1'000'000);
}

void yield() { sched_yield(); }

void sleep_briefly() {
  const Uncancellable while_asleep;
  const timespec fifth_of_a_millisecond{0, 200'000};
  nanosleep(&fifth_of_a_millisecond, nullptr);
}

#if defined(__ANDROID__) || defined(__OHOS__)  // they cannot cancel threads
int put_off_cancellation() { return 0; }
void resume_cancellation(int /*earlier*/) {}
#else
int put_off_cancellation() {
  int earlier = 0;
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &earlier);
  return earlier;
}

void resume_cancellation(int earlier) { pthread_setcancelstate(earlier, &earlier); }
#endif

bool is_fully_static() {
#ifdef __ELF__
  const auto has_interpreter = [](dl_phdr_info* image, std::size_t /*size*/, void* /*unused*/) {
    for (std::size_t i = 0; i < image->dlpi_phnum; ++i) {
      if (image->dlpi_phdr[i].p_type == PT_INTERP) return 1;
    }
    return 0;
  };
  return dl_iterate_phdr(has_interpreter, nullptr) == 0;
#else
  return false;
#endif
}

void* open_library(const char* name, Text& error) {
  // Opening a FIFO would wait for ever. A file that seems absent is still tried: macOS keeps libraries in a cache.
  struct stat file {};
  if (contains(name, "/") && stat(name, &file) == 0 && !S_ISREG(file.st_mode)) {
    error = Text({name, ": not a regular file"});
    return nullptr;
  }
  if (void* const library = dlopen(name, RTLD_LAZY | RTLD_LOCAL)) return library;
  if (const char* message = dlerror()) error = Text({message});
  // Some phones keep the library from apps, and yet offer the function by which Android loads the vendor's graphics.
  const auto load_for_vendor =
      android_function<void*(const char*, int)>("libvndksupport.so", "android_load_sphal_library");
  return load_for_vendor != nullptr ? load_for_vendor(name, RTLD_LAZY | RTLD_LOCAL) : nullptr;
}

Text systems_own_library() { return {}; }

void* library_symbol(void* library, const char* name) { return dlsym(library, name); }

void* loaded_library(const char* name) { return dlopen(name, RTLD_LAZY | RTLD_NOLOAD); }

void make_global(const char* name) { dlopen(name, RTLD_LAZY | RTLD_GLOBAL | RTLD_NOLOAD); }

void* global_symbol(const char* name) { return dlsym(RTLD_DEFAULT, name); }

List<Text> preloaded_libraries() {
  constexpr std::string_view kSeparators = ": \t\n";
  const char* const variable = kFamily == Family::apple ? "DYLD_INSERT_LIBRARIES" : "LD_PRELOAD";
  const Text list({is_privileged() ? Text() : read_variable(variable), ":", start_of_file("/etc/ld.so.preload"), ":"});
  List<Text> names;
  for (std::string_view rest = list; !rest.empty(); take_leading(rest, kSeparators)) {
    const std::string_view name(rest.data(), rest.find_first_of(kSeparators));
    if (!name.empty()) names.add(Text({name}));
    rest.remove_prefix(name.size());
  }
  return names;
}

Text file_holding(const void* address) {
  Dl_info image{};
  return dladdr(address, &image) != 0 && image.dli_fname != nullptr ? Text({image.dli_fname}) : Text();
}

bool is_in_shared_object() { return own_file() != nullptr; }

bool is_own_code_global() {
  if (!is_in_shared_object()) return true;
  void* const own = loaded_library(own_file());
  const char* const name = any_export_of(own);
  return name != nullptr && dlsym(dlopen(nullptr, RTLD_LAZY), name) == dlsym(own, name);
}

// The reference that this takes is never given back.
void pin_own_shared_object() {
  if (const char* file = own_file()) loaded_library(file);
}

bool has_registered_layer() {
  const Text chosen = read_variable("OPENCL_LAYER_PATH");
  DIR* const folder = opendir(chosen.is_empty() ? kLayerFolder : chosen.c_str());
  if (folder == nullptr) return false;
  const dirent* entry = readdir(folder);
  while (entry != nullptr && !ends_with(entry->d_name, ".lay")) entry = readdir(folder);
  const bool is_found = entry != nullptr;
  closedir(folder);
  return is_found;
}

}  // namespace clshim_impl::os
