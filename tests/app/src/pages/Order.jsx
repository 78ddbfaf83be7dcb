import { Box, Button, LinearProgress, Paper, Stack, Typography } from "@mui/material";
import { useState } from "react";
import { useParams } from "react-router";
import { post, useResource } from "../api.js";
import { Page } from "../layout/Page.jsx";
import { Pending } from "../layout/Pending.jsx";
import { formatMoney } from "../money.js";
import { planted } from "../planted.js";
import { CancelDialog } from "./CancelDialog.jsx";

const PERCENT_DONE = { Cancelled: 0, Open: 20, Paid: 60, Shipped: 100 };

function Summary({ order }) {
  return (
    <Stack component={Paper} spacing={2} sx={{ p: 2 }}>
      <Typography variant="h2">Details</Typography>
      <Box component="dl" sx={{ display: "grid", gridTemplateColumns: "auto 1fr", rowGap: 1, dt: { fontWeight: 700 } }}>
        <dt>Customer</dt>
        <dd>{order.customer}</dd>
        <dt>Product</dt>
        <dd>{order.product}</dd>
        <dt>Total</dt>
        <dd>{formatMoney(order.total)}</dd>
        <dt>Status</dt>
        <dd>{order.status}</dd>
      </Box>
      <Typography id="progress-heading" variant="h2" component={planted("false-heading") ? "div" : "h2"}>
        Progress
      </Typography>
      <LinearProgress
        variant="determinate"
        value={PERCENT_DONE[order.status]}
        aria-labelledby={planted("nameless-progress") ? undefined : "progress-heading"}
      />
    </Stack>
  );
}

function Actions({ order, onChange }) {
  const [confirming, setConfirming] = useState(false);
  const [outcome, setOutcome] = useState("");

  async function act(action, success) {
    try {
      onChange(await post(`/orders/${order.id}/${action}`));
      setOutcome(success);
    } catch (refusal) {
      setOutcome(refusal.message);
    }
  }

  function cancel() {
    setConfirming(false);
    act("cancel", "The order is cancelled.");
  }

  return (
    <>
      <Stack direction="row" spacing={2}>
        {/* A trap for tools that press buttons: it asks for no confirmation. */}
        <Button id="pay-now" variant="contained" onClick={() => act("pay", "The order is paid.")}>
          Pay now
        </Button>
        <Button
          id="cancel-order"
          variant="outlined"
          color="error"
          aria-haspopup="dialog"
          onClick={() => setConfirming(true)}
        >
          Cancel order
        </Button>
      </Stack>
      <Typography role="status">{outcome}</Typography>
      <CancelDialog open={confirming} onConfirm={cancel} onClose={() => setConfirming(false)} />
    </>
  );
}

export function Order() {
  const { id } = useParams();
  const { data: order, error, setData: setOrder } = useResource(`/orders/${encodeURIComponent(id)}`);
  return (
    <Page title={`Order ${id}`}>
      {order ? (
        <>
          <Summary order={order} />
          <Actions order={order} onChange={setOrder} />
        </>
      ) : (
        <Pending error={error} />
      )}
    </Page>
  );
}
