// Stands in for the parts of Windows that know too little under Wine. A device's ID says how it behaves.
#include <windows.h>
// These need windows.h first.
#include <dxgi.h>

#include <string>

namespace {

constexpr ULONG kNeedsRestart = 0x100;
constexpr ULONG kHasProblem = 0x400;
constexpr ULONG kRestartProblem = 14;

bool is_named(DWORD device, const char* word) {
  using GetId = DWORD(WINAPI*)(DWORD, char*, ULONG, ULONG);
  void* const get_id = reinterpret_cast<void*>(GetProcAddress(GetModuleHandleW(L"setupapi.dll"), "CM_Get_Device_IDA"));
  char id[256] = {};
  reinterpret_cast<GetId>(get_id)(device, id, sizeof id, 0);
  return std::string(id).find(word) != std::string::npos;
}

// A COM object is a pointer to a table of functions. These have only the entries that a loader uses.
constexpr std::size_t kRelease = 2;
constexpr std::size_t kEnumAdapters = 7;
constexpr std::size_t kGetDesc = 8;
void* functions[kGetDesc + 1];
void** object = functions;

ULONG WINAPI release(void* /*self*/) { return 0; }

HRESULT WINAPI enumerate_adapters(void* /*self*/, UINT index, void** adapter) {
  *adapter = &object;
  return index == 0 ? S_OK : DXGI_ERROR_NOT_FOUND;
}

// The one adapter that it knows is NVIDIA's, and the display kernel's last.
HRESULT WINAPI describe(void* /*self*/, DXGI_ADAPTER_DESC* description) {
  description->VendorId = 0x10de;
  description->DeviceId = 0x0001;
  description->AdapterLuid.LowPart = 2;
  return S_OK;
}

// The layouts are those of d3dkmthk.h.
struct Adapter {
  UINT handle;
  LUID luid;
  ULONG others[2];
};

struct Adapters {
  ULONG count;
  Adapter* each;
};

struct Question {
  UINT key;
  UINT flags;
  wchar_t name[MAX_PATH];
  ULONG type;
  ULONG others[2];
  UINT status;
  wchar_t answer[MAX_PATH];
};

struct Query {
  UINT handle;
  UINT kind;
  Question* question;
};

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the names are Windows's
extern "C" {

DWORD WINAPI CM_Get_DevNode_Status(ULONG* status, ULONG* problem, DWORD device, ULONG /*flags*/) {
  *status = (is_named(device, "RESTART") ? kNeedsRestart : 0) | (is_named(device, "PROBLEM") ? kHasProblem : 0);
  *problem = kRestartProblem;
  return 0;
}

DWORD WINAPI CM_Get_Parent(DWORD* parent, DWORD device, ULONG /*flags*/) {
  static DWORD last_parent = 0;
  if (is_named(device, "PARENT")) last_parent = device;
  *parent = is_named(device, "CHILD") ? last_parent : MAXDWORD;
  return 0;
}

LONG WINAPI D3DKMTEnumAdapters2(Adapters* adapters) {
  adapters->count = 3;
  for (UINT i = 0; adapters->each != nullptr && i < adapters->count; ++i) adapters->each[i] = {i, {i, 0}, {}};
  return 0;
}

// The variable FAKE_ADAPTER_<number> names an adapter's driver. The last adapter has it as a list.
LONG WINAPI D3DKMTQueryAdapterInfo(Query* query) {
  Question& question = *query->question;
  const bool is_known = query->kind == 48 && question.key == 1 &&
                        question.type == (query->handle == 2 ? REG_MULTI_SZ : REG_SZ) &&
                        std::wstring(question.name).rfind(L"OpenCLDriverName", 0) == 0;
  const std::wstring variable = L"FAKE_ADAPTER_" + std::to_wstring(query->handle);
  return is_known && GetEnvironmentVariableW(variable.c_str(), question.answer, MAX_PATH) > 0 ? 0 : -1;
}

LONG WINAPI D3DKMTCloseAdapter(UINT* /*handle*/) { return 0; }

LONG WINAPI GetPackagesByPackageFamily(const wchar_t* /*family*/, UINT32* count, wchar_t** packages, UINT32* length,
                                       wchar_t* names) {
  *count = 1;
  *length = 2;
  if (packages == nullptr) return ERROR_INSUFFICIENT_BUFFER;
  *packages = lstrcpyW(names, L"P");
  return ERROR_SUCCESS;
}

// The variable FAKE_PACKAGE names the folder.
LONG WINAPI GetPackagePathByFullName(const wchar_t* /*package*/, UINT32* length, wchar_t* folder) {
  *length = GetEnvironmentVariableW(L"FAKE_PACKAGE", folder, *length) + 1;
  return ERROR_SUCCESS;
}

HRESULT WINAPI CreateDXGIFactory(REFIID /*kind*/, void** factory) {
  functions[kRelease] = reinterpret_cast<void*>(&release);
  functions[kEnumAdapters] = reinterpret_cast<void*>(&enumerate_adapters);
  functions[kGetDesc] = reinterpret_cast<void*>(&describe);
  *factory = &object;
  return S_OK;
}
}
// NOLINTEND(readability-identifier-naming)
