import { Alert, Button, Container, Stack, TextField } from "@mui/material";
import { useState } from "react";
import { Navigate, useLocation } from "react-router";
import { post } from "../api.js";
import { Page } from "../layout/Page.jsx";
import { setToken, useToken } from "../token.js";

/** No fault that axe-core finds is planted here, so a scan that never got past the form comes back empty. */
export function Login() {
  const token = useToken();
  const firstAskedFor = useLocation().state?.from ?? "/";
  const [error, setError] = useState(null);

  async function submit(event) {
    event.preventDefault();
    setError(null);
    try {
      const answer = await post("/login", Object.fromEntries(new FormData(event.currentTarget)));
      setToken(answer.token);
    } catch (refusal) {
      setError(refusal.message);
    }
  }

  if (token) return <Navigate to={firstAskedFor} replace />;
  return (
    <Container component="main" maxWidth="xs" sx={{ py: 8 }}>
      <Page title="Sign in">
        <Stack component="form" spacing={2} onSubmit={submit}>
          {error && <Alert severity="error">{error}</Alert>}
          <TextField id="username" name="username" label="Username" autoComplete="username" />
          <TextField id="password" name="password" label="Password" type="password" autoComplete="current-password" />
          <Button type="submit" variant="contained">
            Sign in
          </Button>
        </Stack>
      </Page>
    </Container>
  );
}
