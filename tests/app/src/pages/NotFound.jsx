import { Typography } from "@mui/material";
import { Page } from "../layout/Page.jsx";

export function NotFound() {
  return (
    <Page title="Page not found">
      <Typography>There is no page at this address.</Typography>
    </Page>
  );
}
