import { CssBaseline, ThemeProvider, useMediaQuery } from "@mui/material";
import { useMemo, useState } from "react";
import { Route, Routes } from "react-router";
import { PrivateLayout } from "./layout/PrivateLayout.jsx";
import { RequireLogin } from "./layout/RequireLogin.jsx";
import { Dashboard } from "./pages/Dashboard.jsx";
import { Login } from "./pages/Login.jsx";
import { NewCustomer } from "./pages/NewCustomer.jsx";
import { NotFound } from "./pages/NotFound.jsx";
import { Order } from "./pages/Order.jsx";
import { Orders } from "./pages/Orders.jsx";
import { Reports } from "./pages/Reports.jsx";
import { Settings } from "./pages/Settings.jsx";
import { SignOut } from "./pages/SignOut.jsx";
import { themeFor } from "./theme.js";

export function App() {
  const prefersDark = useMediaQuery("(prefers-color-scheme: dark)", { noSsr: true });
  // The choice is not stored, so that one page's toggle cannot colour the next page of a scan.
  const [choseDark, setChoseDark] = useState(null);
  const dark = choseDark ?? prefersDark;
  const theme = useMemo(() => themeFor(dark ? "dark" : "light"), [dark]);

  return (
    <ThemeProvider theme={theme}>
      <CssBaseline enableColorScheme />
      <Routes>
        <Route path="/login" element={<Login />} />
        <Route path="/bye" element={<SignOut />} />
        <Route element={<RequireLogin />}>
          <Route element={<PrivateLayout dark={dark} onToggleDark={() => setChoseDark(!dark)} />}>
            <Route index element={<Dashboard />} />
            <Route path="/orders" element={<Orders />} />
            <Route path="/orders/:id" element={<Order />} />
            <Route path="/customers/new" element={<NewCustomer />} />
            <Route path="/settings" element={<Settings />} />
            <Route path="/reports" element={<Reports />} />
            <Route path="*" element={<NotFound />} />
          </Route>
        </Route>
      </Routes>
    </ThemeProvider>
  );
}
