// The login token. It lives in localStorage alone: the application sets no cookie.
import { useSyncExternalStore } from "react";

const KEY = "token";
const listeners = new Set();

function subscribe(listener) {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export const getToken = () => localStorage.getItem(KEY);

export const useToken = () => useSyncExternalStore(subscribe, getToken);

export function setToken(token) {
  if (token) localStorage.setItem(KEY, token);
  else localStorage.removeItem(KEY);
  for (const listener of listeners) listener();
}
