import { Alert, CircularProgress } from "@mui/material";

/** Stands in for a resource that has not come, or will not. */
export function Pending({ error }) {
  return error ? <Alert severity="error">{error.message}</Alert> : <CircularProgress aria-label="Loading" />;
}
