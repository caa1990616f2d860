include("${CMAKE_CURRENT_LIST_DIR}/../../shim/Catalog.cmake")

# Writes features.wxi, with a block for each of the catalog's features.
function(gpuship_write_wix_features output)
    gpuship_catalog_column(names features name)
    list(TRANSFORM names REPLACE ".+" [[
  <?ifdef var.Gpuship_\0?>
  <Feature Id="\0" Title="$(var.Gpuship_\0)" Level="1">
    <ComponentGroupRef Id="Gpuship_\0"/>
  </Feature>
  <?endif?>
]])
    list(JOIN names "" features)
    file(CONFIGURE OUTPUT "${output}" @ONLY CONTENT [[
<?xml version="1.0" encoding="utf-8"?>
<!-- An optional feature for each NVIDIA library. Include the list that `gpuship installer` wrote at
     the top of your source, and this file inside your Product. -->
<Include xmlns="http://schemas.microsoft.com/wix/2006/wi">
  <!-- Windows Installer would skip a DLL whose installed version is higher, or which wixl lists with
       none, and then remove it with the old product. So every file is written. -->
  <Property Id="REINSTALLMODE" Value="amus"/>
@features@  <?ifdef var.GpushipFetchesWith?>
  <!-- A person is asked, in a window of the command's own. An unattended installation downloads unless
       DOWNLOAD=0. No failure of the command fails the installation. -->
  <CustomAction Id="GpushipOffer" FileKey="$(var.GpushipFetchesWith)" ExeCommand="fetch --ask" Impersonate="yes"
                Return="asyncNoWait"/>
  <CustomAction Id="GpushipFetch" FileKey="$(var.GpushipFetchesWith)" ExeCommand="fetch" Execute="deferred"
                Impersonate="no" Return="ignore"/>
  <!-- The files may be in the program's folder, or in the user's. -->
  <CustomAction Id="GpushipRemove" FileKey="$(var.GpushipFetchesWith)" ExeCommand="fetch --remove" Execute="deferred"
                Impersonate="no" Return="ignore"/>
  <CustomAction Id="GpushipRemoveUsers" FileKey="$(var.GpushipFetchesWith)" ExeCommand="fetch --remove"
                Execute="deferred" Impersonate="yes" Return="ignore"/>
  <InstallExecuteSequence>
    <Custom Action="GpushipRemove" Sequence="3498">REMOVE="ALL" AND NOT UPGRADINGPRODUCTCODE</Custom>
    <Custom Action="GpushipRemoveUsers" Sequence="3499">REMOVE="ALL" AND NOT UPGRADINGPRODUCTCODE</Custom>
    <Custom Action="GpushipFetch" Sequence="6599">NOT Installed AND NOT DOWNLOAD="0" AND UILevel&lt;4</Custom>
    <Custom Action="GpushipOffer" Sequence="6601">NOT Installed AND NOT DOWNLOAD="0" AND UILevel&gt;3</Custom>
  </InstallExecuteSequence>
  <?endif?>
</Include>
]])
endfunction()
