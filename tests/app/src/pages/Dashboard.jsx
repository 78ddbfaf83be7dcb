import { Box, Button, Paper, Stack, Typography } from "@mui/material";
import { useNavigate } from "react-router";
import { useResource } from "../api.js";
import { Page } from "../layout/Page.jsx";
import { Pending } from "../layout/Pending.jsx";
import { formatMoney, sumOf } from "../money.js";
import { planted } from "../planted.js";
import { BRAND_BLUE } from "../theme.js";

const CHART_ALT = "Orders rose in every quarter: 4, 5, 7, then 9.";

function Figure({ label, children }) {
  return (
    <Paper sx={{ p: 2, flex: 1 }}>
      <Typography component="dt">{label}</Typography>
      <Typography component="dd" variant="h4" sx={{ color: planted("dark-on-dark") ? BRAND_BLUE : "primary.main" }}>
        {children}
      </Typography>
    </Paper>
  );
}

/** The only way to the reports, and it has no address that a crawler could read. */
function ReportsButton() {
  const navigate = useNavigate();
  const open = () => navigate("/reports");
  return planted("mouse-only-reports") ? (
    <Box component="span" id="view-reports" onClick={open} sx={{ color: "primary.main", cursor: "pointer" }}>
      View reports
    </Box>
  ) : (
    <Button id="view-reports" variant="outlined" onClick={open}>
      View reports
    </Button>
  );
}

export function Dashboard() {
  const { data: orders, error } = useResource("/orders");
  return (
    <Page title="Dashboard">
      {orders ? (
        <Stack component="dl" direction={{ xs: "column", sm: "row" }} spacing={2} sx={{ m: 0 }}>
          <Figure label="Orders">{orders.length}</Figure>
          <Figure label="Open">{orders.filter((order) => order.status === "Open").length}</Figure>
          <Figure label="Revenue">{formatMoney(sumOf(orders))}</Figure>
        </Stack>
      ) : (
        <Pending error={error} />
      )}
      <Stack component={Paper} spacing={2} sx={{ p: 2, alignItems: "flex-start" }}>
        <Typography variant="h2">Orders by quarter</Typography>
        <Box
          component="img"
          src="/orders-by-quarter.svg"
          alt={planted("chart-without-alt") ? undefined : CHART_ALT}
          sx={{ width: "100%", maxWidth: 400, aspectRatio: "5 / 2" }}
        />
        <Typography variant="body2" sx={{ color: "text.secondary", opacity: planted("pale-note") ? 0.45 : 1 }}>
          The chart is updated every night.
        </Typography>
        <ReportsButton />
      </Stack>
    </Page>
  );
}
