#include "rloracle/sampling/random_stream.hpp"

#include <algorithm>

#include <Random123/philox.h>

namespace rloracle {

void RandomStream::refill() {
  for (; left_ < words_.size(); left_ += 4) {
    const r123::Philox4x64::ctr_type block = r123::Philox4x64()({{counter_++}}, {{seed_, run_}});
    std::copy(block.begin(), block.end(), &words_[left_]);
  }
}

}  // namespace rloracle
