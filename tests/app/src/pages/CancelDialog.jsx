import { Button, Dialog, DialogActions, DialogContent, DialogContentText, DialogTitle, Typography } from "@mui/material";
import { planted } from "../planted.js";

const QUESTION = "Cancel this order?";

export function CancelDialog({ open, onConfirm, onClose }) {
  return (
    <Dialog open={open} onClose={onClose} disableRestoreFocus={planted("focus-not-returned")}>
      {/* MUI names a dialog after its DialogTitle, and after no other heading. */}
      {planted("nameless-dialog") ? (
        <Typography variant="h2" sx={{ px: 3, pt: 2 }}>
          {QUESTION}
        </Typography>
      ) : (
        <DialogTitle>{QUESTION}</DialogTitle>
      )}
      <DialogContent>
        <DialogContentText>The order will not be shipped.</DialogContentText>
      </DialogContent>
      <DialogActions>
        <Button onClick={onClose}>Keep order</Button>
        <Button color="error" variant="contained" onClick={onConfirm}>
          Yes, cancel it
        </Button>
      </DialogActions>
    </Dialog>
  );
}
