import { useEffect } from "react";
import { Navigate } from "react-router";
import { post } from "../api.js";
import { Pending } from "../layout/Pending.jsx";
import { setToken, useToken } from "../token.js";

/** Revokes the token on the server, so a copy of it in another browser stops working too. */
export function SignOut() {
  const token = useToken();
  useEffect(() => {
    const forget = () => setToken(null);
    if (token) post("/logout").then(forget, forget);
  }, [token]);
  return token ? <Pending /> : <Navigate to="/login" replace />;
}
