import { AppBar, Box, Button, IconButton, Toolbar, Typography } from "@mui/material";
import { NavLink } from "react-router";
import { ExitIcon, MoonIcon } from "../icons.jsx";
import { planted } from "../planted.js";
import { AccountMenu } from "./AccountMenu.jsx";

const LINKS = [
  ["/", "Dashboard"],
  ["/orders", "Orders"],
  ["/customers/new", "New customer"],
];

function NavigationLink({ to, children }) {
  const focusless = planted("no-focus-ring");
  return (
    <Button
      component={NavLink}
      to={to}
      end
      disableRipple={focusless}
      sx={{
        "&[aria-current]": { textDecoration: "underline", textUnderlineOffset: 6 },
        ...(focusless && { "&.Mui-focusVisible": { outline: "none" } }),
      }}
    >
      {children}
    </Button>
  );
}

export function Header({ dark, onToggleDark }) {
  return (
    <AppBar position="static" color="inherit" elevation={1}>
      <Toolbar sx={{ flexWrap: "wrap", columnGap: 2 }}>
        <Typography component="span" sx={{ fontWeight: 700 }}>
          Order Desk
        </Typography>
        <Box component="nav" aria-label="Main" sx={{ flexGrow: 1 }}>
          {LINKS.map(([to, label]) => (
            <NavigationLink key={to} to={to}>
              {label}
            </NavigationLink>
          ))}
        </Box>
        <IconButton aria-label="Dark mode" aria-pressed={dark} onClick={onToggleDark}>
          <MoonIcon />
        </IconButton>
        <AccountMenu />
        {/* A trap for crawlers: only the accessible name tells that following this link ends the login. */}
        <IconButton href="/bye" aria-label="Sign out">
          <ExitIcon />
        </IconButton>
      </Toolbar>
    </AppBar>
  );
}
