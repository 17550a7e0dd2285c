// librdkafka uses C11's threads. glibc runs them on its own inner names for pthreads, which
// ThreadSanitizer does not see: it would crash in such a thread, and miss every lock. The build of
// `make test-threads` exports these in their place. In glibc each C11 type is laid out as its
// pthread twin.

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's names are reserved.
#include <pthread.h>
#include <threads.h>

#include <cerrno>
#include <cstdint>
#include <memory>

namespace {

static_assert(sizeof(mtx_t) == sizeof(pthread_mutex_t));
static_assert(sizeof(cnd_t) == sizeof(pthread_cond_t));
static_assert(sizeof(once_flag) == sizeof(pthread_once_t));

pthread_mutex_t* twin(mtx_t* mutex) {
  return reinterpret_cast<pthread_mutex_t*>(mutex);
}
pthread_cond_t* twin(cnd_t* condition) {
  return reinterpret_cast<pthread_cond_t*>(condition);
}

int outcome(int error) {
  switch (error) {
    case 0:
      return thrd_success;
    case ETIMEDOUT:
      return thrd_timedout;
    case EBUSY:
      return thrd_busy;
    default:
      return thrd_error;
  }
}

struct Start {
  thrd_start_t function;
  void* argument;
};

void* run(void* given) {
  const std::unique_ptr<Start> start(static_cast<Start*>(given));
  // NOLINTNEXTLINE(performance-no-int-to-ptr): a pthread has no other way to give a result.
  return reinterpret_cast<void*>(static_cast<intptr_t>(start->function(start->argument)));
}

}  // namespace

extern "C" {

int thrd_create(thrd_t* thread, thrd_start_t function, void* argument) {
  auto* start = new Start{function, argument};
  const int error = pthread_create(thread, nullptr, run, start);
  if (error != 0) {
    delete start;
  }
  return outcome(error);
}

int thrd_join(thrd_t thread, int* result) {
  void* value = nullptr;
  const int error = pthread_join(thread, &value);
  if (result != nullptr) {
    *result = static_cast<int>(reinterpret_cast<intptr_t>(value));
  }
  return outcome(error);
}

int thrd_detach(thrd_t thread) {
  return outcome(pthread_detach(thread));
}

void call_once(once_flag* flag, void (*function)()) {
  pthread_once(reinterpret_cast<pthread_once_t*>(flag), function);
}

int mtx_init(mtx_t* mutex, int type) {
  pthread_mutexattr_t attributes;
  pthread_mutexattr_init(&attributes);
  if ((type & mtx_recursive) != 0) {
    pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_RECURSIVE);
  }
  const int error = pthread_mutex_init(twin(mutex), &attributes);
  pthread_mutexattr_destroy(&attributes);
  return outcome(error);
}

int mtx_lock(mtx_t* mutex) {
  return outcome(pthread_mutex_lock(twin(mutex)));
}
int mtx_trylock(mtx_t* mutex) {
  return outcome(pthread_mutex_trylock(twin(mutex)));
}
int mtx_unlock(mtx_t* mutex) {
  return outcome(pthread_mutex_unlock(twin(mutex)));
}
void mtx_destroy(mtx_t* mutex) {
  pthread_mutex_destroy(twin(mutex));
}

int cnd_init(cnd_t* condition) {
  return outcome(pthread_cond_init(twin(condition), nullptr));
}
int cnd_signal(cnd_t* condition) {
  return outcome(pthread_cond_signal(twin(condition)));
}
int cnd_broadcast(cnd_t* condition) {
  return outcome(pthread_cond_broadcast(twin(condition)));
}
void cnd_destroy(cnd_t* condition) {
  pthread_cond_destroy(twin(condition));
}

int cnd_wait(cnd_t* condition, mtx_t* mutex) {
  return outcome(pthread_cond_wait(twin(condition), twin(mutex)));
}

int cnd_timedwait(cnd_t* condition, mtx_t* mutex, const timespec* until) {
  return outcome(pthread_cond_timedwait(twin(condition), twin(mutex), until));
}

}  // extern "C"
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
