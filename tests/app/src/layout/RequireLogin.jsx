import { Navigate, Outlet, useLocation } from "react-router";
import { useResource } from "../api.js";
import { useToken } from "../token.js";
import { Pending } from "./Pending.jsx";

/** Shows nothing private until the server has accepted the token. */
function CheckToken() {
  const { data: user, error } = useResource("/me");
  return user ? <Outlet /> : <Pending error={error} />;
}

export function RequireLogin() {
  const token = useToken();
  const location = useLocation();
  return token ? <CheckToken /> : <Navigate to="/login" state={{ from: location }} replace />;
}
