// The part to read for embedding clshim. Everything here throws clshim::Error when the device fails.
#pragma once

#include <clshim/kit.hpp>
#include <condition_variable>
#include <mutex>

#include "photo/recipe.hpp"
#include "photo/timings.hpp"

namespace photo {

// Any number of threads may use it at once.
class OpenClEngine {
 public:
  using Buffer = clshim::Buffer;

  OpenClEngine(const std::string& selector, Timings& timings);

  std::string name() const { return device_.info<CL_DEVICE_NAME>(); }

  // A recipe's tables on the device. They serve all bands of a picture.
  struct Tables {
    Buffer tones, weights;
  };
  Tables upload(const Recipe& recipe) const;

  // `tiles` are those of one band, the widest first.
  void develop(const Recipe& recipe, const Tables& tables, const std::vector<Tile>& tiles, Timings& timings);

 private:
  // All that one band needs. While one lane computes, another transfers and a third is filled by the host.
  struct Lane {
    clshim::Queue queue;
    Buffer levels = {}, graded = {}, blurred = {};
    // The driver keeps this memory of the host in place, so the device can reach it without another copy.
    Buffer pinned = {};
    clshim::Mapping host = {};
  };
  using Stages = std::vector<std::pair<const char*, clshim::Event>>;

  std::shared_ptr<Lane> borrow_lane();
  void make_room(Lane& lane, const Recipe& recipe, const std::vector<Tile>& tiles) const;
  Stages enqueue(const Lane& lane, const Recipe& recipe, const Tables& tables, const Tile& tile,
                 unsigned char* host) const;

  clshim::Device device_;
  clshim::Context context_;
  clshim::TypedKernel<Buffer, Buffer, cl_int, cl_int, float, Buffer, float> grade_;
  clshim::TypedKernel<Buffer, Buffer, cl_int, Buffer, cl_int> blur_;
  clshim::TypedKernel<Buffer, Buffer, Buffer, cl_int, cl_int, float, Buffer, cl_int, float> sharpen_;
  std::size_t group_size_ = 64;

  // Only a few, because a thread that waits inside a driver may keep its core busy. The others sleep here.
  std::array<Lane, 4> lanes_;
  std::vector<Lane*> free_lanes_;
  std::mutex mutex_;
  std::condition_variable lane_freed_;
};

}  // namespace photo
