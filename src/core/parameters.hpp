// Spells out the parameters of a row of the entry-point list, to define a function from it.
#pragma once

#include <clshim/core.h>

#include <cstddef>

namespace clshim_impl::core {

template <std::size_t Index, class First, class... Rest>
struct Nth : Nth<Index - 1, Rest...> {};
template <class First, class... Rest>
struct Nth<0, First, Rest...> {
  using Type = First;
};

template <std::size_t Index, class R, class... A>
typename Nth<Index, A...>::Type parameter(R(CL_API_CALL*)(A...));

}  // namespace clshim_impl::core

// CLSHIM_EACH_n(M, f) is M(f, 0), ..., M(f, n - 1).
#define CLSHIM_EACH_0(M, f)
#define CLSHIM_EACH_1(M, f) M(f, 0)
#define CLSHIM_EACH_2(M, f) CLSHIM_EACH_1(M, f), M(f, 1)
#define CLSHIM_EACH_3(M, f) CLSHIM_EACH_2(M, f), M(f, 2)
#define CLSHIM_EACH_4(M, f) CLSHIM_EACH_3(M, f), M(f, 3)
#define CLSHIM_EACH_5(M, f) CLSHIM_EACH_4(M, f), M(f, 4)
#define CLSHIM_EACH_6(M, f) CLSHIM_EACH_5(M, f), M(f, 5)
#define CLSHIM_EACH_7(M, f) CLSHIM_EACH_6(M, f), M(f, 6)
#define CLSHIM_EACH_8(M, f) CLSHIM_EACH_7(M, f), M(f, 7)
#define CLSHIM_EACH_9(M, f) CLSHIM_EACH_8(M, f), M(f, 8)
#define CLSHIM_EACH_10(M, f) CLSHIM_EACH_9(M, f), M(f, 9)
#define CLSHIM_EACH_11(M, f) CLSHIM_EACH_10(M, f), M(f, 10)
#define CLSHIM_EACH_12(M, f) CLSHIM_EACH_11(M, f), M(f, 11)
#define CLSHIM_EACH_13(M, f) CLSHIM_EACH_12(M, f), M(f, 12)
#define CLSHIM_EACH_14(M, f) CLSHIM_EACH_13(M, f), M(f, 13)
#define CLSHIM_PARAMETER(f, index) decltype(clshim_impl::core::parameter<index>(clshim_symbols().f)) a##index
#define CLSHIM_ARGUMENT(f, index) a##index
