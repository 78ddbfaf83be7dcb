import { Button, Paper, Stack, TextField, Typography } from "@mui/material";
import { useState } from "react";
import { flushSync } from "react-dom";
import { planted } from "../planted.js";

const RED_BORDER = { "& .MuiOutlinedInput-notchedOutline": { borderColor: "error.main" } };

export function NewTag() {
  const [missing, setMissing] = useState(false);
  const [outcome, setOutcome] = useState("");
  const colourOnly = planted("error-by-colour");

  function submit(event) {
    event.preventDefault();
    const field = event.currentTarget.elements.tag;
    const tag = field.value.trim();
    // The message must be in the document before the focus moves, or a screen reader misses it.
    flushSync(() => {
      setMissing(!tag);
      setOutcome(tag && `Tag "${tag}" added.`);
    });
    if (!tag && !colourOnly) field.focus();
  }

  const errorProps = colourOnly ? { sx: RED_BORDER } : { error: true, helperText: "Enter a name for the tag." };
  return (
    <Paper sx={{ p: 2 }}>
      <Stack component="form" noValidate spacing={2} onSubmit={submit} sx={{ alignItems: "flex-start" }}>
        <Typography variant="h2">Order tags</Typography>
        <Typography>Fields marked * are required.</Typography>
        <TextField id="tag-name" name="tag" label="Tag name" required {...(missing && errorProps)} />
        <Button id="add-tag" type="submit" variant="contained">
          Add tag
        </Button>
        <Typography role="status">{outcome}</Typography>
      </Stack>
    </Paper>
  );
}
