#pragma once

#include <cstddef>
#include <span>

namespace hlotool {

// A hint that about this much is about to be allocated and filled. It asks for huge pages, which
// spares the thousands of page faults that otherwise take 40% of a run on a large model.
// Returns the start of the marked part of the heap, which only the first such hint chooses.
std::span<char> ExpectAllocations(size_t bytes);

// The same for one block that is about to be filled, if it is large.
void PreferHugePages(void* block, size_t bytes);

// Lets threads that are started from now on allocate from those pages too.
void ShareOneHeap();

}  // namespace hlotool
