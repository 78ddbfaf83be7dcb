import {
  Button,
  Collapse,
  Dialog,
  DialogActions,
  DialogContent,
  DialogContentText,
  DialogTitle,
  FormLabel,
  OutlinedInput,
  Paper,
  Stack,
  Typography,
} from "@mui/material";
import { useState } from "react";
import { ChevronIcon } from "../icons.jsx";
import { planted } from "../planted.js";

function Advanced() {
  const [expanded, setExpanded] = useState(false);
  return (
    <>
      <Button
        id="invoice-advanced"
        aria-expanded={expanded}
        aria-controls="invoice-advanced-panel"
        endIcon={<ChevronIcon sx={{ rotate: expanded ? "180deg" : "0deg" }} />}
        onClick={() => setExpanded(!expanded)}
      >
        Advanced
      </Button>
      <Collapse id="invoice-advanced-panel" in={expanded}>
        <Stack spacing={0.5} sx={{ pt: 1 }}>
          <FormLabel htmlFor={planted("unlabelled-nested-field") ? undefined : "invoice-prefix"}>
            Number prefix
          </FormLabel>
          <OutlinedInput id="invoice-prefix" defaultValue="INV-" />
        </Stack>
      </Collapse>
    </>
  );
}

export function InvoiceOptions() {
  const [open, setOpen] = useState(false);
  const close = () => setOpen(false);
  return (
    <Stack component={Paper} spacing={2} sx={{ p: 2, alignItems: "flex-start" }}>
      <Typography variant="h2">Invoices</Typography>
      {/* No aria-haspopup in either build: WCAG does not ask for it, and most such buttons have none. */}
      <Button id="invoice-options" variant="outlined" onClick={() => setOpen(true)}>
        Invoice options
      </Button>
      <Dialog open={open} onClose={close}>
        <DialogTitle>Invoice options</DialogTitle>
        <DialogContent>
          <DialogContentText gutterBottom>Invoices are numbered in the order of payment.</DialogContentText>
          <Advanced />
        </DialogContent>
        <DialogActions>
          <Button onClick={close}>Close</Button>
        </DialogActions>
      </Dialog>
    </Stack>
  );
}
