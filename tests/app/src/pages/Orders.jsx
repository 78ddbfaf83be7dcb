import {
  Box,
  IconButton,
  Link,
  Paper,
  Table,
  TableBody,
  TableCell,
  TableContainer,
  TableHead,
  TableRow,
} from "@mui/material";
import { useState } from "react";
import { Link as RouterLink } from "react-router";
import { useResource } from "../api.js";
import { FilledStarIcon, StarIcon } from "../icons.jsx";
import { Page } from "../layout/Page.jsx";
import { Pending } from "../layout/Pending.jsx";
import { formatMoney } from "../money.js";
import { planted } from "../planted.js";

const COLUMNS = ["Order", "Customer", "Total", "Status", "Star"];
const STATUS_COLOURS = { Open: "warning.main", Paid: "info.main", Shipped: "success.main", Cancelled: "error.main" };
const dot = { display: "inline-block", width: 10, height: 10, mr: 1, borderRadius: "50%" };

function OrderRow({ order }) {
  const [starred, setStarred] = useState(false);
  return (
    <TableRow>
      <TableCell component="th" scope="row">
        <Link component={RouterLink} to={`/orders/${order.id}`}>
          Order {order.id}
        </Link>
      </TableCell>
      <TableCell>{order.customer}</TableCell>
      <TableCell>{formatMoney(order.total)}</TableCell>
      <TableCell>
        <Box component="span" sx={{ ...dot, bgcolor: STATUS_COLOURS[order.status] }} />
        {!planted("status-by-colour") && order.status}
      </TableCell>
      <TableCell>
        <IconButton
          size="small"
          aria-label={planted("nameless-icon-button") ? undefined : `Star order ${order.id}`}
          aria-pressed={starred}
          onClick={() => setStarred(!starred)}
        >
          {starred ? <FilledStarIcon /> : <StarIcon />}
        </IconButton>
      </TableCell>
    </TableRow>
  );
}

export function Orders() {
  const { data: orders, error } = useResource("/orders");
  return (
    <Page title="Orders">
      {orders ? (
        <TableContainer component={Paper}>
          <Table size="small" aria-label="Orders">
            <TableHead>
              <TableRow>
                {COLUMNS.map((column) => (
                  <TableCell key={column}>{column}</TableCell>
                ))}
              </TableRow>
            </TableHead>
            <TableBody>
              {orders.map((order) => (
                <OrderRow key={order.id} order={order} />
              ))}
            </TableBody>
          </Table>
        </TableContainer>
      ) : (
        <Pending error={error} />
      )}
    </Page>
  );
}
