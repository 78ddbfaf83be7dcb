import {
  Accordion,
  AccordionDetails,
  AccordionSummary,
  Box,
  Button,
  FormLabel,
  IconButton,
  NativeSelect,
  OutlinedInput,
  Paper,
  Stack,
  Tooltip,
  Typography,
} from "@mui/material";
import { useState } from "react";
import { useResource } from "../api.js";
import { ChevronIcon, InfoIcon } from "../icons.jsx";
import { Page } from "../layout/Page.jsx";
import { Pending } from "../layout/Pending.jsx";
import { formatMoney, sumOf } from "../money.js";
import { planted } from "../planted.js";

const STATUSES = ["Open", "Paid", "Shipped", "Cancelled"];
const TREND_ALT = "Bar chart: orders rose in every quarter, and more than doubled from the first to the fourth.";

function Totals({ orders }) {
  const [status, setStatus] = useState(STATUSES[0]);
  const matching = orders.filter((order) => order.status === status);
  return (
    <Stack component={Paper} spacing={1} sx={{ p: 2, alignItems: "flex-start" }}>
      <FormLabel htmlFor={planted("nameless-select") ? undefined : "report-status"}>Order status</FormLabel>
      <NativeSelect
        input={<OutlinedInput id="report-status" />}
        value={status}
        onChange={(event) => setStatus(event.target.value)}
      >
        {STATUSES.map((option) => (
          <option key={option}>{option}</option>
        ))}
      </NativeSelect>
      <Typography role="status">
        {matching.length} of {orders.length} orders, worth {formatMoney(sumOf(matching))}.
      </Typography>
    </Stack>
  );
}

function TotalsHint() {
  return (
    <Tooltip title="Totals include tax and shipping." describeChild disableInteractive={planted("fleeting-tooltip")}>
      <IconButton id="totals-hint" aria-label="About the totals">
        <InfoIcon />
      </IconButton>
    </Tooltip>
  );
}

function CopyLink() {
  const [copied, setCopied] = useState(false);

  function copy() {
    // A headless browser may refuse the clipboard, and the message must appear there too.
    navigator.clipboard?.writeText(window.location.href).catch(() => {});
    setCopied(true);
  }

  return (
    <>
      <Button id="copy-link" variant="outlined" onClick={copy}>
        Copy link
      </Button>
      <Typography id="copy-status" role={planted("silent-copy") ? undefined : "status"}>
        {copied && "Link copied."}
      </Typography>
    </>
  );
}

function Trend() {
  return (
    <Accordion slotProps={{ heading: { component: "h2" }, transition: { unmountOnExit: true } }}>
      <AccordionSummary id="trend-summary" aria-controls="trend-panel" expandIcon={<ChevronIcon />}>
        <Typography component="span">Trend over the year</Typography>
      </AccordionSummary>
      <AccordionDetails>
        <Box
          component="img"
          src="/orders-by-quarter.svg"
          alt={planted("trend-without-alt") ? undefined : TREND_ALT}
          sx={{ width: "100%", maxWidth: 400, aspectRatio: "5 / 2" }}
        />
      </AccordionDetails>
    </Accordion>
  );
}

export function Reports() {
  const { data: orders, error } = useResource("/orders");
  return (
    <Page title="Reports">
      {orders ? <Totals orders={orders} /> : <Pending error={error} />}
      <Stack direction="row" spacing={2} sx={{ alignItems: "center" }}>
        <TotalsHint />
        <CopyLink />
      </Stack>
      <Trend />
    </Page>
  );
}
