import { Container, Link, Typography } from "@mui/material";
import { Outlet } from "react-router";
import { Header } from "./Header.jsx";

const shownOnFocus = { position: "absolute", left: -9999, "&:focus": { position: "static", display: "block", p: 1 } };

export function PrivateLayout({ dark, onToggleDark }) {
  return (
    <>
      <Link href="#content" sx={shownOnFocus}>
        Skip to content
      </Link>
      <Header dark={dark} onToggleDark={onToggleDark} />
      <Container component="main" id="content" tabIndex={-1} maxWidth="md" sx={{ py: 3, outline: "none" }}>
        <Outlet />
      </Container>
      <Container component="footer" maxWidth="md" sx={{ pb: 3 }}>
        <Typography variant="body2" color="textSecondary">
          Order Desk holds sample data only.
        </Typography>
      </Container>
    </>
  );
}
