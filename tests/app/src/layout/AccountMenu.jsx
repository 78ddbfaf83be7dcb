import { IconButton, ListItemIcon, Menu, MenuItem } from "@mui/material";
import { useState } from "react";
import { Link } from "react-router";
import { AccountIcon, SettingsIcon, StarIcon } from "../icons.jsx";
import { planted } from "../planted.js";

/** The items are in the document only while the menu is open, and no other link leads to the settings. */
export function AccountMenu() {
  const [anchor, setAnchor] = useState(null);
  const open = anchor !== null;
  const close = () => setAnchor(null);

  return (
    <>
      <IconButton
        id="account-button"
        aria-label="Account"
        aria-haspopup="menu"
        aria-controls={open ? "account-menu" : undefined}
        aria-expanded={planted("stuck-expanded") ? false : open}
        onClick={(event) => setAnchor(event.currentTarget)}
      >
        <AccountIcon />
      </IconButton>
      <Menu
        anchorEl={anchor}
        open={open}
        onClose={close}
        slotProps={{
          // MUI puts the menu at the end of the body, outside every other landmark.
          paper: { component: "nav", "aria-label": "Account" },
          list: { id: "account-menu", component: "div", "aria-labelledby": "account-button" },
        }}
      >
        <MenuItem component={Link} to="/orders" onClick={close}>
          <ListItemIcon>
            <StarIcon />
          </ListItemIcon>
          My orders
        </MenuItem>
        <MenuItem component={Link} to="/settings" onClick={close}>
          <ListItemIcon>
            <SettingsIcon />
          </ListItemIcon>
          {!planted("nameless-menu-item") && "Settings"}
        </MenuItem>
      </Menu>
    </>
  );
}
