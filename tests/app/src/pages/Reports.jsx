import { FormLabel, NativeSelect, OutlinedInput, Paper, Stack, Typography } from "@mui/material";
import { useState } from "react";
import { useResource } from "../api.js";
import { Page } from "../layout/Page.jsx";
import { Pending } from "../layout/Pending.jsx";
import { formatMoney, sumOf } from "../money.js";
import { planted } from "../planted.js";

const STATUSES = ["Open", "Paid", "Shipped", "Cancelled"];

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

export function Reports() {
  const { data: orders, error } = useResource("/orders");
  return <Page title="Reports">{orders ? <Totals orders={orders} /> : <Pending error={error} />}</Page>;
}
