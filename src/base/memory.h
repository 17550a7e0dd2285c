#pragma once

namespace binwake {

// Hands the memory that this thread has freed back to the system. On the main thread, also that of
// threads which have ended. The allocator does so by itself only while it is in use.
void give_back_memory();

// While this is on, freed memory goes back at once. That costs page faults, so it is for quiet
// times.
void give_back_memory_at_once(bool is_on);

}  // namespace binwake
