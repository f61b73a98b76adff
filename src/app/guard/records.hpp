// Lines of tab-separated, escaped fields.
#pragma once

#include "app/findings/finding.hpp"
#include "kit/strings.hpp"

namespace clshim_impl::guard {

using Fields = std::vector<std::string>;

// The first field that either side sends.
std::string dialect();

std::string line(std::initializer_list<std::string_view> fields);

// Whole lines only, each padded so that any record's fields can be indexed.
std::vector<Fields> records(std::string_view text);

template <class Number>
std::string digits(Number number) {
  return decimal(static_cast<std::uint64_t>(number));
}

template <class Number>
Number number(const std::string& field) {
  return static_cast<Number>(parse_number(field).value_or(0));
}

// A number out of range becomes the first value.
template <class Enum>
Enum enumerator(const std::string& field) {
  const auto value = number<std::uint64_t>(field);
  return static_cast<Enum>(value < static_cast<std::uint64_t>(Enum::count) ? value : 0);
}

}  // namespace clshim_impl::guard
