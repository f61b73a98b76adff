#include "app/guard/stamps.hpp"

#include "app/guard/records.hpp"

namespace clshim_impl::guard {
namespace {

// As it appears within a record.
std::string as_field(const std::string& text) {
  std::string field = line({text});
  field.pop_back();
  return field;
}

}  // namespace

std::string bundle_of(const std::string& program) {
  std::string folder = os::parent_folder(program);
  for (const std::string_view last : {"/bin", "/usr", "/"}) {
    if (ends_with(folder, last)) folder.resize(folder.size() - last.size());
  }
  return folder;
}

std::string size_and_time(const os::FileInfo& info) {
  return concat({digits(info.size), ":", digits(info.modified_ns)});
}

std::string stamp_files(const std::vector<std::string>& files) {
  std::string text;
  for (const std::string& file : files) {
    const os::FileInfo info = os::file_info(file);
    text += line({"file", file, size_and_time(info), info.identity});
  }
  return text;
}

bool are_stamps_current(std::string_view text, const std::string& old_bundle, const std::string& bundle) {
  for (const Fields& f : records(rebase(text, old_bundle, bundle))) {
    if (f[0] != "file") continue;
    const os::FileInfo info = os::file_info(f[1]);
    const bool has_moved = bundle != old_bundle && !bundle.empty() && starts_with(f[1], bundle);
    if (has_moved ? f[2] != size_and_time(info) : f[3] != info.identity) return false;
  }
  return true;
}

std::string rebase(std::string_view text, const std::string& old_bundle, const std::string& bundle) {
  return replace_all(text, as_field(old_bundle), as_field(bundle));
}

}  // namespace clshim_impl::guard
