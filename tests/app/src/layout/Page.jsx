import { Stack, Typography } from "@mui/material";
import { useEffect, useRef } from "react";
import { useNavigationType } from "react-router";
import { planted } from "../planted.js";

/** A route's title, heading and content. */
export function Page({ title, children }) {
  const heading = useRef(null);
  const followedLink = useNavigationType() === "PUSH";

  useEffect(() => {
    document.title = planted("one-title") ? "Order Desk" : `${title} - Order Desk`;
    // No document loads on a change of route, so a screen reader learns of it through the focus.
    if (followedLink) heading.current.focus();
  }, [title, followedLink]);

  return (
    <Stack spacing={3} useFlexGap>
      <Typography variant="h1" ref={heading} tabIndex={-1} sx={{ outline: "none" }}>
        {title}
      </Typography>
      {children}
    </Stack>
  );
}
