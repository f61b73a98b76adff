// Each of a vector's ways to grow or be assigned adds 400 bytes for each type of element. These use only one.
#pragma once

#include <vector>

namespace clshim_core {

template <class Item>
void append(std::vector<Item>& list, const typename std::vector<Item>::value_type& item) {
  list.push_back(item);
}

template <class Item>
void assign(std::vector<Item>& list, std::vector<Item> items) {
  list.swap(items);
}

}  // namespace clshim_core
