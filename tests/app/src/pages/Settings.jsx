import { Box, FormControlLabel, Paper, Slider, Switch, Tab, Tabs, Typography } from "@mui/material";
import { useState } from "react";
import { Page } from "../layout/Page.jsx";
import { planted } from "../planted.js";
import { InvoiceOptions } from "./InvoiceOptions.jsx";
import { NewTag } from "./NewTag.jsx";

function Notifications() {
  const label = "Email me about new orders";
  const control = <Switch id="email-switch" defaultChecked />;
  return planted("unlabelled-switch") ? (
    <>
      {control}
      <span>{label}</span>
    </>
  ) : (
    <FormControlLabel control={control} label={label} />
  );
}

function Display() {
  return (
    <>
      <Typography id="rows-label">Rows per page</Typography>
      <Slider
        defaultValue={25}
        min={5}
        max={50}
        step={5}
        valueLabelDisplay="auto"
        aria-labelledby={planted("nameless-slider") ? undefined : "rows-label"}
      />
    </>
  );
}

const TABS = [
  { id: "notifications", label: "Notifications", Content: Notifications },
  { id: "display", label: "Display", Content: Display },
];

export function Settings() {
  const [selected, setSelected] = useState(TABS[0].id);
  return (
    <Page title="Settings">
      <Paper>
        <Tabs value={selected} onChange={(_event, id) => setSelected(id)} aria-label="Settings">
          {TABS.map(({ id, label }) => (
            <Tab key={id} value={id} label={label} id={`tab-${id}`} aria-controls={`panel-${id}`} />
          ))}
        </Tabs>
        {TABS.map(({ id, Content }) => (
          <Box
            key={id}
            role="tabpanel"
            id={`panel-${id}`}
            aria-labelledby={`tab-${id}`}
            hidden={id !== selected}
            sx={{ p: 3 }}
          >
            <Content />
          </Box>
        ))}
      </Paper>
      <InvoiceOptions />
      <NewTag />
    </Page>
  );
}
