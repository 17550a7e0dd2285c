// Light or dark: the system's choice, until the button makes another.

import { patch } from "./dom.js";
import { icon } from "./icons.js";

const THEME_KEY = "binwake.theme";
const prefersDark = matchMedia("(prefers-color-scheme: dark)");

/** @returns {"light" | "dark"} */
function systemTheme() {
  return prefersDark.matches ? "dark" : "light";
}

/** @param {HTMLElement} button */
export function startTheme(button) {
  const current = () => localStorage.getItem(THEME_KEY) ?? systemTheme();
  const other = () => (current() === "dark" ? "light" : "dark");

  function apply() {
    document.documentElement.dataset.theme = current();
    patch(button, other() === "dark" ? [icon("moon"), "Dark"] : [icon("sun"), "Light"]);
    button.ariaLabel = `Use the ${other()} theme`;
  }

  button.onclick = () => {
    // Going back to the system's theme means following it again.
    if (other() === systemTheme()) {
      localStorage.removeItem(THEME_KEY);
    } else {
      localStorage.setItem(THEME_KEY, other());
    }
    apply();
  };
  prefersDark.addEventListener("change", apply);
  apply();
}
