import { Box, Button, FormLabel, OutlinedInput, Paper, Stack, TextField, Typography } from "@mui/material";
import { useState } from "react";
import { flushSync } from "react-dom";
import { post } from "../api.js";
import { Page } from "../layout/Page.jsx";
import { planted } from "../planted.js";

/** A message for each field in error, in the order of the form. */
function validate({ name, email }) {
  return {
    ...(!name.trim() && { name: "Enter the customer's name." }),
    ...(!/^\S+@\S+\.\S+$/.test(email) && { email: "Enter an email address, such as name@example.com." }),
  };
}

function RequiredField({ name, error, ...props }) {
  return (
    <TextField
      id={`customer-${name}`}
      name={name}
      required
      error={Boolean(error)}
      helperText={error}
      slotProps={{
        htmlInput: planted("untied-error") ? { "aria-describedby": undefined, "aria-invalid": undefined } : {},
        formHelperText: { sx: { opacity: planted("pale-error") ? 0.45 : 1 } },
      }}
      {...props}
    />
  );
}

export function NewCustomer() {
  const [errors, setErrors] = useState({});
  const [outcome, setOutcome] = useState("");

  async function submit(event) {
    event.preventDefault();
    const form = event.currentTarget;
    const customer = Object.fromEntries(new FormData(form));
    const found = validate(customer);
    // The message must be in the document before the focus moves, or a screen reader misses it.
    flushSync(() => {
      setErrors(found);
      setOutcome("");
    });
    const [firstInError] = Object.keys(found);
    if (firstInError) return form.elements[firstInError].focus();
    try {
      await post("/customers", customer);
      setOutcome("Customer saved.");
    } catch (refusal) {
      setOutcome(refusal.message);
    }
  }

  return (
    <Page title="New customer">
      <Paper sx={{ p: 2 }}>
        <Stack component="form" noValidate spacing={2} onSubmit={submit}>
          <Typography>Fields marked * are required.</Typography>
          <RequiredField name="name" label="Name" error={errors.name} />
          <RequiredField name="email" label="Email" type="email" error={errors.email} />
          <Stack spacing={0.5}>
            <FormLabel htmlFor={planted("unlabelled-field") ? undefined : "customer-notes"}>Notes</FormLabel>
            <OutlinedInput id="customer-notes" name="notes" />
          </Stack>
          <Box>
            <Button type="submit" variant="contained">
              Save customer
            </Button>
          </Box>
          <Typography id="form-status" role={planted("silent-status") ? undefined : "status"}>
            {outcome}
          </Typography>
        </Stack>
      </Paper>
    </Page>
  );
}
