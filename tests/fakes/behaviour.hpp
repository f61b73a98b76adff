// The configuration, the record of calls and the faults of a fake.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <vector>

namespace fake {

std::string setting(const char* key, const char* otherwise = "");
std::vector<std::string> setting_list(const char* key, const char* otherwise = "");

// Whether the configuration leaves this function out.
bool is_null(const char* function);

// Records the call, and commits the configured fault if it is due. Returns an error to give, or 0.
int enter(const char* function, std::initializer_list<std::uint64_t> arguments);

bool is_echoing();

// Zeroed memory that ends where an inaccessible page begins.
void** allocate_before_guard_page(std::size_t pointers);

}  // namespace fake
