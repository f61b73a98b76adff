#include "app/os/windows/display_kernel.hpp"

#include <algorithm>
#include <cwchar>
#include <memory>

#include "app/os/windows/devices.hpp"

namespace clshim_impl::os {
namespace {

// MinGW lacks d3dkmthk.h, which declares these as D3DKMT_ADAPTERINFO, D3DKMT_ENUMADAPTERS2, D3DKMT_QUERYADAPTERINFO
// and D3DDDI_QUERYREGISTRY_INFO.
struct AdapterInfo {
  UINT handle;
  LUID luid;
  ULONG source_count;
  BOOL prefers_precise_regions;
};

struct AdapterList {
  ULONG count;
  AdapterInfo* adapters;
};

struct AdapterQuery {
  UINT handle;
  UINT kind;
  void* question;
  UINT size;
};

struct RegistryQuestion {
  UINT key = 1;    // the adapter's own
  UINT flags = 1;  // translate a path
  wchar_t value_name[MAX_PATH] = {};
  ULONG value_type = REG_NONE;
  ULONG physical_adapter = 0;
  ULONG answer_bytes = 0;
  UINT failure = 0;
  wchar_t answer[kLongestText] = {};
};

struct DisplayKernel {
  template <class Argument>
  using Call = LONG WINAPI(Argument*);

  Call<AdapterList>* list = system_function<Call<AdapterList>>(L"gdi32.dll", "D3DKMTEnumAdapters2");
  Call<AdapterQuery>* query = system_function<Call<AdapterQuery>>(L"gdi32.dll", "D3DKMTQueryAdapterInfo");
  Call<UINT>* close = system_function<Call<UINT>>(L"gdi32.dll", "D3DKMTCloseAdapter");
};

std::wstring text_of_adapter(const DisplayKernel& kernel, UINT handle, const wchar_t* value_name) {
  constexpr UINT kQueryRegistry = 48;
  for (const ULONG type : {REG_SZ, REG_MULTI_SZ}) {
    const auto question = std::make_unique<RegistryQuestion>();
    std::copy_n(value_name, std::wcslen(value_name), question->value_name);
    question->value_type = type;
    AdapterQuery query = {handle, kQueryRegistry, question.get(), sizeof *question};
    if (kernel.query(&query) >= 0 && question->failure == 0)
      return {question->answer, wcsnlen(question->answer, kLongestText)};
  }
  return {};
}

}  // namespace

std::vector<KernelAdapter> adapters_with_text(const wchar_t* value_name) {
  const DisplayKernel kernel;
  AdapterList list{};
  if (kernel.list == nullptr || kernel.query == nullptr || kernel.close == nullptr || kernel.list(&list) < 0) return {};
  std::vector<AdapterInfo> adapters(list.count);
  list.adapters = adapters.data();
  if (adapters.empty() || kernel.list(&list) < 0) return {};
  adapters.resize(list.count);

  std::vector<KernelAdapter> found;
  for (AdapterInfo& adapter : adapters) {
    const std::wstring text = text_of_adapter(kernel, adapter.handle, value_name);
    if (!text.empty()) found.push_back({adapter.luid, text});
    kernel.close(&adapter.handle);
  }
  return found;
}

}  // namespace clshim_impl::os
