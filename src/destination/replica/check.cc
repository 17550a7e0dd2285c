#include "destination/replica/check.h"

#include "net/mysql/connection.h"

namespace binwake::doctor {

void Checks::attempt(const std::string& name, const std::function<void()>& run_check) {
  try {
    run_check();
  } catch (const mysql::Refusal& refusal) {
    const bool blocks = !refusal.is_denial() || refusal.code() == mysql::Refusal::kLoginDenied;
    add(name, false, blocks ? Check::Verdict::kFail : Check::Verdict::kUnknown,
        text("{}", refusal.message()), "");
  } catch (const Error& error) {
    add(name, false, Check::Verdict::kFail, on_one_line(text("{}", error.message())), "");
  }
}

}  // namespace binwake::doctor
