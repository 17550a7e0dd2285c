// The form that stands in for every view while the worker wants a login.

import { keepLogin } from "./api.js";
import { html } from "./dom.js";
import { field, form, hint, input, notice } from "./parts.js";

/**
 * @param {boolean} wasRefused Whether a login has just been tried.
 * @param {() => void} proceed
 * @returns {HTMLElement}
 */
export function signInView(wasRefused, proceed) {
  const user = input({ name: "user", autocomplete: "username" });
  const password = input({ name: "password", type: "password", autocomplete: "current-password" });
  const token = input({ name: "token", type: "password" });

  function submit() {
    const given = token.value.trim();
    keepLogin(given ? { token: given } : { user: user.value, password: password.value });
    proceed();
  }

  return form(
    "sign-in",
    submit,
    html("h1", {}, "Sign in"),
    hint("This worker wants a login. It is kept until you close this tab."),
    wasRefused && html("div", { role: "alert" }, notice("bad", "The worker refused that login")),
    field("User", user),
    field("Password", password),
    html("p", { class: "divider" }, "or"),
    field("Token", token),
    html("button", { class: "primary" }, "Sign in"),
  );
}
