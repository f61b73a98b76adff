#include "kit/cache/uncached.hpp"

#include "kit/strings.hpp"

namespace clshim_impl::cache {
namespace {

const char* sentence_for(Uncached::Cause cause) {
  switch (cause) {
    case Uncached::Cause::construct:
      return "only a compiler can tell the effect of {}";
    case Uncached::Cause::option:
      return "the option {} leaves it unclear which files are read";
    case Uncached::Cause::unresolved:
      return "the included file {} is in none of the folders that -I names";
    case Uncached::Cause::unreadable:
      return "the included file {} cannot be read, or takes the includes beyond 64 MiB";
    case Uncached::Cause::changed:
      return "an included file changed during the build";
    case Uncached::Cause::bypassed:
      return "the request bypasses the cache";
    case Uncached::Cause::read_only:
      return "the request has no store callback";
    case Uncached::Cause::store_failed:
      return "the request's store callback failed";
    case Uncached::Cause::behind_layer:
      return "a layer or a preloaded library may change what is built";
    case Uncached::Cause::binary_holds_source:
      return "the driver's binary holds the source";
    case Uncached::Cause::not_built:
      return "it did not build";
    case Uncached::Cause::loses_argument_info:
      return "this driver's binaries lose what -cl-kernel-arg-info asks for";
    case Uncached::Cause::not_a_folder:
      return "{} is a file and not a folder";
    case Uncached::Cause::no_binary:
      return "the driver gives no binary";
    case Uncached::Cause::no_folder:
      return "this process has no cache folder";
    case Uncached::Cause::too_large:
      return "it is larger than the cache's {} bytes";
    default:
      return "the folder {} cannot be written, or its disk is full";
  }
}

}  // namespace

std::string sentence_of(const Uncached& why) {
  return printable(replace_all(sentence_for(why.cause), "{}", why.subject));
}

}  // namespace clshim_impl::cache
