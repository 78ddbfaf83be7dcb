import { useEffect, useState } from "react";
import { getToken, setToken } from "./token.js";

async function call(method, path, body) {
  const token = getToken();
  const response = await fetch(`/api${path}`, {
    method,
    headers: {
      ...(token && { authorization: `Bearer ${token}` }),
      ...(body && { "content-type": "application/json" }),
    },
    body: body && JSON.stringify(body),
  });
  // Forgetting the token is what sends a private route to the login form.
  if (response.status === 401) setToken(null);
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

export const post = (path, body) => call("POST", path, body);

/** Loads a resource. Both `data` and `error` are undefined until the answer comes. */
export function useResource(path) {
  const [loaded, setLoaded] = useState({});
  useEffect(() => {
    let wanted = true;
    call("GET", path).then(
      (data) => wanted && setLoaded({ path, data }),
      (error) => wanted && setLoaded({ path, error }),
    );
    return () => {
      wanted = false;
    };
  }, [path]);
  const { data, error } = loaded.path === path ? loaded : {};
  return { data, error, setData: (changed) => setLoaded({ path, data: changed }) };
}
