#include "kit/cache/storage.hpp"

#include "kit/cache/entry.hpp"
#include "kit/os/files.hpp"
#include "kit/strings.hpp"

namespace clshim_impl::cache {
namespace {

using Cause = Uncached::Cause;

constexpr char kFormat[] = "program4";
constexpr cl_ulong kDefaultMaxBytes = cl_ulong{256} << 20;

std::string folder_of(const clshim_build_request& request) {
  return request.folder != nullptr ? request.folder : store::own_folder(store::chosen_cache_dir(), "programs");
}

}  // namespace

Storage::Storage(const clshim_build_request& request)
    : request_(request),
      has_callbacks_(request.load != nullptr || request.store != nullptr),
      folder_(has_callbacks_ ? "" : folder_of(request)),
      max_bytes_(request.max_bytes != 0 ? request.max_bytes : kDefaultMaxBytes),
      cache_(folder_, kFormat, max_bytes_) {}

std::optional<std::string> Storage::read(std::string_view key) const {
  if (request_.load == nullptr) {
    std::optional<std::string> content = cache_.read(key);
    if (content) cache_.mark_used(key);
    return content;
  }
  const std::string name = store::name_of_entry(key, kFormat);
  std::string entry;
  const std::size_t size = request_.load(name.c_str(), entry.data(), 0, request_.user_data);
  if (size == 0 || size > max_bytes_) return std::nullopt;
  entry.resize(size);
  request_.load(name.c_str(), entry.data(), size, request_.user_data);
  return store::content_of_entry(entry, key);
}

std::optional<Uncached> Storage::why_read_only() const {
  if (has_callbacks_ && request_.store == nullptr) return {{Cause::read_only}};
  if (!has_callbacks_ && folder_.empty()) return {{Cause::no_folder}};
  return std::nullopt;
}

std::optional<Uncached> Storage::write(std::string_view key, std::string_view content) const {
  if (!has_callbacks_ && cache_.write(key, content)) return std::nullopt;
  const std::string entry = store::make_entry(key, content);
  if (entry.size() > max_bytes_) return {{Cause::too_large, decimal(max_bytes_)}};
  if (has_callbacks_) {
    const std::string name = store::name_of_entry(key, kFormat);
    if (request_.store(name.c_str(), entry.data(), entry.size(), request_.user_data) != CL_FALSE) return std::nullopt;
    return {{Cause::store_failed}};
  }
  const std::string nearest = store::nearest_existing(folder_);
  if (os::file_info(nearest).kind == os::FileKind::regular) return {{Cause::not_a_folder, nearest}};
  return {{Cause::unwritable, folder_}};
}

}  // namespace clshim_impl::cache
